"""The cards' partials are indented for their readers. Every answer's reply would carry that."""

from jinja2.ext import Extension


class Unindent(Extension):
    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return "\n".join(line.lstrip() for line in source.splitlines())
