"""The sign-in form of the page that a tab shows."""

from __future__ import annotations

from importlib.resources import files
from typing import NamedTuple, Self

from playwright.async_api import ElementHandle, Page

from crawlproject.handlers.browser.step_driver import ELEMENT_SECONDS

_SCRIPTS = (files(__package__) / "form.js").read_text(encoding="utf-8")
_TIMEOUT_MS = ELEMENT_SECONDS * 1000


class Form(NamedTuple):
    """The handles belong to the document at `url`, so nothing can be typed into one that comes after it."""

    url: str
    name: ElementHandle | None
    password: ElementHandle | None
    button: ElementHandle | None

    @classmethod
    async def on(cls, page: Page) -> Self:
        found = await (await page.evaluate_handle(f"() => {{ {_SCRIPTS}\nreturn findForm(); }}")).get_properties()
        fields = (found[name].as_element() for name in ("name", "password", "button"))
        return cls(await found["url"].json_value(), *fields)

    async def send(self, username: str | None, password: str | None) -> None:
        if self.name and username is not None and await self.name.is_editable():
            await self.name.fill(username, timeout=_TIMEOUT_MS)
        if self.password and password is not None:
            await self.password.fill(password, timeout=_TIMEOUT_MS)
        field = self.password or self.name
        assert field is not None
        if self.button is None:
            await field.press("Enter", timeout=_TIMEOUT_MS, no_wait_after=True)
            return
        # Some forms enable their button when a key is released or a field is left.
        await field.press("Shift", timeout=_TIMEOUT_MS)
        await field.evaluate("field => field.blur()")
        await self.button.wait_for_element_state("enabled", timeout=_TIMEOUT_MS)
        # Not with the mouse, which a consent banner may be in the way of.
        await self.button.evaluate("button => button.click()")


class LoginPageFacts(NamedTuple):
    """What a page shows that tells whether a sign-in has worked."""

    has_password_field: bool
    has_name_field: bool
    asks_for_code: bool
    has_sign_out: bool
    sign_out_urls: list[str]
    # The site's own message, and whether it is worded as a refusal.
    notice: str
    is_complaint: bool

    @classmethod
    async def of(cls, page: Page) -> Self:
        return cls(**await page.evaluate(f"() => {{ {_SCRIPTS}\nreturn describePage(); }}"))
