"""A problem's piece of the page, to show beside what was read."""

import io
from collections.abc import Callable, Sequence

from PIL import Image

from kemrp.problems.blocks import Region

_MARGIN = 8
_FARTHEST_APART = 120
"""In points. What is further below starts another piece, so that no empty room for working is shown."""
_MOST_PIECES = 8


def piece_of_page(regions: Sequence[Region], picture_of: Callable[[Region], Image.Image]) -> bytes:
    """A PNG of the regions. Those on other pages or in other columns are shown one below the other."""
    pieces: list[Region] = []
    for region in regions:
        last = pieces[-1] if pieces else None
        is_below = (
            last
            and last.page == region.page
            and last.top < region.bottom
            and region.top < last.bottom + _FARTHEST_APART
        )
        if last and is_below and region.left < last.right + _FARTHEST_APART:
            pieces[-1] = Region(last.page, *map(min, last[1:3], region[1:3]), *map(max, last[3:], region[3:]))
        else:
            pieces.append(region)
    pictures = [
        picture_of(Region(page, left - _MARGIN, top - _MARGIN, right + _MARGIN, bottom + _MARGIN))
        for page, left, top, right, bottom in pieces[-_MOST_PIECES:]
    ]
    whole = Image.new("RGB", (max(each.width for each in pictures), sum(each.height for each in pictures)), "white")
    top = 0
    for picture in pictures:
        whole.paste(picture, (0, top))
        top += picture.height
    whole.save(content := io.BytesIO(), "PNG")
    return content.getvalue()
