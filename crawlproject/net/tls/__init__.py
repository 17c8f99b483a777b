"""Whom to trust, how to complete a chain of certificates, and what a failed handshake means."""
