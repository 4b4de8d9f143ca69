"""Each task's page: its opening and its sections. They are imported only to draw one."""

from typing import Any


def classifier_page(run: Any) -> str:
    from glyphlab.report import headline
    from glyphlab.report.sections import data, findings, mistakes, models, scores

    sections = {
        "Comparison": models.comparison(run),
        "Search": models.search(run),
        "Findings": findings.in_full(run),
        "One class against the rest": scores.one_class(run),
        "Mistakes": mistakes.mistakes(run),
        "Disputed labels": mistakes.labels(run),
        "Confidence": scores.confidence(run),
        "Robustness": scores.robustness(run),
        "Model": models.model(run),
        "Data": data.images(run),
        "Predictions": data.predictions(run),
        "Statistics": scores.statistics(run),
    }
    return _page(run, headline.opening(run), sections)


def inspection_page(run: Any) -> str:
    from glyphlab.report.sections import data, findings, inspection

    sections = {
        "Findings": findings.in_full(run),
        "Data": data.surveyed(run.survey),
        "Other data": data.surveyed(run.other_survey),
    }
    return _page(run, inspection.opening(run), sections)


def row_page(run: Any) -> str:
    from glyphlab.report.sections import findings, rows

    sections = {
        "Findings": findings.in_full(run, as_rows=True),
        "Wrong rows": rows.mistakes(run),
        "Confused symbols": rows.confusions(run),
        "Review": rows.review(run),
        "Data": rows.samples(run.data),
    }
    return _page(run, rows.opening(run), sections)


def row_inspection_page(run: Any) -> str:
    from glyphlab.report.sections import findings, rows

    sections = {
        "Findings": findings.in_full(run, as_rows=True),
        "Symbols": rows.symbols(run),
        "Data": rows.samples(run.data),
        "Other data": rows.samples(run.other),
    }
    return _page(run, rows.inspection_opening(run), sections)


def _page(run: Any, opening: Any, sections: dict[str, Any]) -> str:
    """Every page ends with the run's notes and provenance."""
    from glyphlab.report.html import page
    from glyphlab.report.sections import record

    ending = {"Notes": record.notes(run), "Reproduce": record.reproduce(run)}
    return page.render(run.command, opening, sections | ending)
