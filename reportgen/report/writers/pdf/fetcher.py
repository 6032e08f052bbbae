"""All that WeasyPrint may load: data: URLs and the bundled fonts."""

from collections.abc import Mapping

from weasyprint.urls import URLFetcher, URLFetcherResponse

from reportgen.report import typeface

# The file of each font, by its family, face and URL.
FONTS = {
    **{(typeface.FAMILY, face, f"font:{face.name}"): face.file for face in typeface.FACES},
    (typeface.BACKUP_FAMILY, typeface.FACES[0], "font:backup"): typeface.backup_file(),
}


class EmbeddedOnly(URLFetcher):
    def __init__(self) -> None:
        super().__init__(allowed_protocols={"data"}, fail_on_errors=True)
        self._fonts = {url: file for (_, _, url), file in FONTS.items()}

    def fetch(self, url: str, headers: Mapping[str, str] | None = None) -> URLFetcherResponse:
        if url in self._fonts:
            return URLFetcherResponse(url, self._fonts[url].read_bytes())
        return super().fetch(url, headers)
