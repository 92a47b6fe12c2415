"""The `quoth` command."""

import io
import sys

import typer

from ...core.errors import QuothError, UsageError
from . import audit, doctor, documents, evaluate, mcp, questions, serve
from .terminal import say

_EXAMPLES = """\b
Examples:
  quoth serve --sample
  quoth ingest contracts/
  quoth ask "How much notice must the tenant give?"
  quoth check memo.docx
  quoth export --format xlsx -o audit.xlsx"""

app = typer.Typer(
    help="Answers questions from your own documents, and proves each sentence.",
    epilog=_EXAMPLES,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # They would print local variables, and so documents and keys.
    context_settings={"help_option_names": ["-h", "--help"]},
)

for command in (
    serve.serve,
    documents.ingest,
    documents.docs,
    documents.show,
    documents.remove,
    questions.search,
    questions.ask,
    questions.check,
    audit.answers,
    audit.review,
    audit.recheck,
    audit.export,
    audit.verify,
    evaluate.eval,
    mcp.mcp,
    doctor.doctor,
):
    app.command()(command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="quoth")
    except (QuothError, OSError) as error:
        say(f"Error: {error}", colour="red", err=True)
        sys.exit(2 if isinstance(error, UsageError) else 1)
