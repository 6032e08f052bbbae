"""All that WeasyPrint may load: data: URLs and the bundled fonts."""

from typing import Any

from weasyprint.urls import URLFetcher, URLFetcherResponse

from reportgen.report import typeface


class EmbeddedOnly(URLFetcher):
    def __init__(self) -> None:
        super().__init__(allowed_protocols={"data"}, fail_on_errors=True)
        self._fonts = {f"font:{face.name}": face.file for face in typeface.FACES}
        self._fonts["font:backup"] = typeface.backup_file()

    def fetch(self, url: str, headers: Any = None) -> URLFetcherResponse:
        if url in self._fonts:
            return URLFetcherResponse(url, self._fonts[url].read_bytes())
        return super().fetch(url, headers)
