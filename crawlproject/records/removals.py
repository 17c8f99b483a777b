"""When so many earlier pages would go that their removal is not trusted."""

# Removals are held back where they are more than this share of the earlier pages, and more than this many.
_MOST_REMOVED_SHARE = 0.2
_MOST_REMOVED_PAGES = 3


def is_mass_removal(count: int, earlier_count: int) -> bool:
    return count > max(_MOST_REMOVED_PAGES, _MOST_REMOVED_SHARE * earlier_count)
