"""The command line. A command's module is imported only when the command runs."""

import io
import sys
import traceback
from importlib import import_module
from typing import Any

import click
from click.shell_completion import CompletionItem

from rlbench.course.start_up import prepare_process
lazy from rlbench.contracts.errors import InputError, unknown

# name: (module, summary). The function in the module is `<name>_command`.
SECTIONS = {
    "Exploring": {
        "demo": ("course", "Grade the example class, and show its leaderboard."),
        "list": ("catalogue", "List environments, agents, assignments, figures and plugins."),
        "solve": ("solve", "Solve an environment exactly."),
        "run": ("run", "Run an agent and compare it with the exact answer."),
        "train": ("train", "Train an agent by self-play, with checkpoints."),
        "figure": ("figure", "Redraw a textbook experiment, with the exact answer."),
    },
    "For students": {
        "new": ("student", "Write an assignment's starter files and handout."),
        "check": ("student", "Check your own agent, with grading's own code."),
        "debug": ("student", "Step through a failing case in your debugger."),
        "submit": ("submit", "Hand in your work to a course's server."),
    },
    "Grading": {
        "audit": ("audit", "Measure what an assignment catches, and whom it wrongs."),
        "grade": ("course", "Grade a class."),
        "show": ("records", "Show a class's grades, or one student's feedback."),
        "summary": ("records", "Show each task's scores and the most common mistakes."),
        "extend": ("adjust", "Give a student an extension."),
        "excuse": ("adjust", "Excuse a student from an assignment."),
        "override": ("adjust", "Set a student's grade by hand."),
        "release": ("board", "Let students see hidden tasks."),
        "regrade": ("regrade", "Show whose score a changed assignment alters, and apply it."),
        "history": ("records", "Show how an assignment and its scores have changed."),
        "reproduce": ("regrade", "Grade stored work again and compare, for an appeal."),
        "similarity": ("similarity", "List submissions that look alike."),
        "export": ("export", "Export grades: CSV, JSON, JUnit, feedback, Canvas or Moodle."),
        "autograder": ("export", "Build an autograder for Gradescope."),
    },
    "Leaderboards": {
        "leaderboard": ("board", "Show an assignment's leaderboard."),
        "compare": ("board", "Give the chance that one agent beats another."),
        "freeze": ("board", "Hold an assignment's leaderboard as it is now."),
        "finals": ("finals", "Rerun the open tasks on fresh seeds, for final standings."),
        "site": ("site", "Write the leaderboard and students' reports as web pages."),
        "serve": ("serve", "Take submissions, grade them and show the live leaderboard."),
        "tokens": ("tokens", "Issue and revoke the tokens that the server asks for."),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}


class Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):  # redirected output is not UTF-8 everywhere
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        prepare_process()
        return super().main(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            ctx.fail(str(unknown("command", cmd_name, COMMANDS)))
        module = import_module(f"rlbench.cli.{COMMANDS[cmd_name][0]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name, summary) for name, (_, summary) in section.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        """click's own would import every command."""
        return click.Command.shell_complete(self, ctx, incomplete) + [
            CompletionItem(name, help=summary)
            for name, (_, summary) in COMMANDS.items()
            if name.startswith(incomplete)
        ]

    def invoke(self, ctx: click.Context) -> None:
        """Exit with 2 for bad input, and with 3 for a fault of our own."""
        try:
            super().invoke(ctx)
        except click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError:
            raise
        except Exception as error:
            if isinstance(error, InputError):
                click.echo(f"Error: {error}", err=True)
                sys.exit(2)
            traceback.print_exc()
            click.echo("This is a fault in rlbench or a plugin, not in your input.", err=True)
            sys.exit(3)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="rlbench")
def main() -> None:
    """Benchmark and grade reinforcement-learning agents against exact solutions."""
