"""Lone surrogates, which UTF-8 cannot encode. JSON escapes and undecodable command lines bring them in."""

import re

SURROGATE = re.compile(r"[\ud800-\udfff]")
