"""Pytest loads this in every project, so it imports nothing of icl-verify until a test has.

It stands outside the package `verify` because a project may have a `verify.py` of its own.
"""

import importlib
import sys
from collections.abc import Generator
from typing import Any

import pytest


def _plugin() -> Any:
    in_use = "symbolic.language.declarations" in sys.modules
    return importlib.import_module("verify.pytest_plugin") if in_use else None


def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: object) -> Any:
    return (plugin := _plugin()) and plugin.named_lemma(collector, name, obj)


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    report = yield
    if plugin := _plugin():
        plugin.add_other_lemmas(collector, report)
    elif report.failed and (theirs := sys.modules.get("verify")) and "from 'verify'" in report.longreprtext:
        file = getattr(theirs, "__file__", None)
        if "verify.own_packages" not in sys.modules:
            report.sections.append(("icl-verify", f"{file} hides icl-verify's `verify`, if that was meant."))
    return report
