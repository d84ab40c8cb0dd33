"""A MkDocs hook: files outside docs/ that a page links to become pages of the site.

So the pages keep plain relative links, which also work where the Markdown is read as it is.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

ROOT = Path(__file__).parents[1]
ROOT_PAGES = {
    "README.md": "index.md",
    "CHANGELOG.md": "CHANGELOG.md",
    "CONTRIBUTING.md": "CONTRIBUTING.md",
}
RELATIVE_LINK = re.compile(r"(?<=\]\()(?!\w+://)[^)#\s]+")


def on_files(files: Files, config: MkDocsConfig) -> None:
    for path, page in ROOT_PAGES.items():
        files.append(File.generated(config, page, abs_src_path=str(ROOT / path)))
    linked = {
        _target(file, link)
        for file in files.documentation_pages()
        for link in RELATIVE_LINK.findall(file.content_string)
    }
    for path in sorted(linked - ROOT_PAGES.keys()):
        if not path.startswith("docs/") and (ROOT / path).is_file():
            files.append(_source_page(config, path))


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    if page.file.src_uri.startswith("source/"):
        return markdown
    folder = posixpath.dirname(page.file.src_uri)

    def on_the_site(link: re.Match[str]) -> str:
        return posixpath.relpath(_page_of(_target(page.file, link[0])), folder or ".")

    return RELATIVE_LINK.sub(on_the_site, markdown)


def _target(page: File, link: str) -> str:
    """Where a page's link leads, as a path from the repository's root."""
    folder = Path(str(page.abs_src_path)).parent.relative_to(ROOT)
    return posixpath.normpath(posixpath.join(folder.as_posix(), link))


def _page_of(path: str) -> str:
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    return ROOT_PAGES.get(path, f"source/{path}.md")


def _source_page(config: MkDocsConfig, path: str) -> File:
    language = Path(path).suffix.removeprefix(".")
    content = f"# `{path}`\n\n````{language}\n{(ROOT / path).read_text('utf-8')}````\n"
    unlisted = InclusionLevel.NOT_IN_NAV
    return File.generated(config, _page_of(path), content=content, inclusion=unlisted)
