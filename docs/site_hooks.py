"""What MkDocs changes in the pages, which are written to be read as plain files too."""

import re

# On the site, the reference has the whole docstring below.
_LINK_TO_SOURCE = re.compile(r" \[Source\]\([^)]*\)\.")
_LINK_OUT_OF_DOCS = re.compile(r"\[([^\]]+)\]\(\.\./([^)#]+)[^)]*\)")


def on_page_markdown(markdown: str, **_: object) -> str:
    """The site holds docs/ alone, so a link to another file of the repository becomes its path."""
    markdown = _LINK_TO_SOURCE.sub("", markdown)
    return _LINK_OUT_OF_DOCS.sub(
        lambda link: link[1] if link[2] in link[1] else f"{link[1]} (`{link[2]}`)", markdown
    )
