"""The server's own page, and what its form sends."""

from dataclasses import replace
from pathlib import PureWindowsPath

from fastapi import UploadFile
from pydantic import BaseModel, Json

from gistkit.display.page import templates
from gistkit.pipelines.routes import CHAT_LANGUAGES
from gistkit.reading import read_stream
from gistkit.records import Document
from gistkit.templates import BUNDLED
from gistkit.tokenization.languages import language_name

from .guard import Rules
from .schema import Parameters
from .service import Job, Service

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; "
    "connect-src 'self'; img-src data:; form-action 'none'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


class Filled(BaseModel):
    """What the form sends. A file's name is only its label, and says what format it has."""

    text: str = ""
    files: list[UploadFile] = []
    summary: str | None = None
    parameters: Json[Parameters] | None = None

    def job(self, service: Service) -> Job:
        documents = [Document(self.text)] if self.text.strip() else []
        if documents and self.files:
            documents = [replace(documents[0], name="Pasted text")]
        for file in self.files:
            documents += read_stream(file.file, PureWindowsPath(file.filename or "").name or "The file")
        parameters = self.parameters or Parameters()
        row = {"documents": documents, "summary": self.summary}
        return service.jobs([row], parameters.options())[0]


def page(service: Service, rules: Rules) -> str:
    template = templates(__package__, "gistkit.display").get_template("form.html.jinja")
    return template.render(
        rules=rules,
        only_checks=service.router.method == "check",
        templates=BUNDLED,
        languages={code: language_name(code) for code in CHAT_LANGUAGES},
    )
