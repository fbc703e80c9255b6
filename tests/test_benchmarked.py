"""The benchmark of every command misses none. Add a new one to benchmarks/commands/catalogue.py."""

import importlib
import inspect
import pkgutil
import shlex
from urllib.parse import urlsplit

import typer

from benchmarks.commands.catalogue import COMMANDS
from trusttrace import web
from trusttrace.api import Engine
from trusttrace.cli.app import app


def test_every_verb_is_timed_with_arguments_that_it_takes():
    verbs = {
        name
        for name, method in inspect.getmembers(Engine, inspect.isfunction)
        if hasattr(method, "__wrapped__")
    }
    calls = [command.python for command in COMMANDS if command.python]
    assert {call.verb for call in calls} == verbs
    for verb, arguments, options in calls:
        inspect.signature(getattr(Engine, verb)).bind(None, *arguments, **options)


def test_every_command_line_is_timed():
    def runnable(command, words):
        if not hasattr(command, "commands") or command.invoke_without_command:
            yield words
        for name, inner in getattr(command, "commands", {}).items():
            yield from runnable(inner, (*words, name))

    commands = set(runnable(typer.main.get_command(app), ()))
    lines = [tuple(shlex.split(command.cli)) for command in COMMANDS if command.cli]
    assert {line[:2] if line[:2] in commands else line[:1] for line in lines} == commands


def test_every_route_is_timed():
    asked = [("POST" if c.http.body else "GET", urlsplit(c.http.path).path) for c in COMMANDS if c.http]
    modules = [
        importlib.import_module(each.name) for each in pkgutil.iter_modules(web.__path__, "trusttrace.web.")
    ]
    routers = [module.router for module in modules if hasattr(module, "router")]
    missing = [
        route.path
        for router in routers
        for route in router.routes
        if not any(method in route.methods and route.path_regex.match(path) for method, path in asked)
    ]
    assert routers and missing == []
