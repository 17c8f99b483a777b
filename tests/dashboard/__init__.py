"""A package, so that its fixtures end with it. Otherwise Playwright's event loop would outlast these tests."""
