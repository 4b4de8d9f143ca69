"""Each task's page: its opening and its sections. Matplotlib is imported only to draw one."""

from typing import Any


def classifier_page(run: Any) -> str:
    from glyphlab.report import headline, page
    from glyphlab.report.sections import data, mistakes, models, scores

    sections = {
        "Comparison": models.comparison(run),
        "Search": models.search(run),
        "One class against the rest": scores.one_class(run),
        "Mistakes": mistakes.mistakes(run),
        "Likely wrong labels": mistakes.labels(run),
        "Confidence": scores.confidence(run),
        "Robustness": scores.robustness(run),
        "Model": models.model(run),
        "Data": data.images(run),
        "Predictions": data.predictions(run),
        "Statistics": scores.statistics(run),
    }
    return page.render(run, headline.opening(run), sections)


def inspection_page(run: Any) -> str:
    from glyphlab.report import page
    from glyphlab.report.sections import data, inspection

    sections = {
        "Problems": inspection.problems(run),
        "Data": data.pictures(run.data),
        "Other data": data.pictures(run.other),
    }
    return page.render(run, inspection.opening(run), sections)


def row_page(run: Any) -> str:
    from glyphlab.report import page
    from glyphlab.report.sections import rows

    sections = {
        "Wrong rows": rows.mistakes(run),
        "Confused symbols": rows.confusions(run),
        "Likely wrong labels": rows.labels(run),
        "Review": rows.review(run),
        "Data": rows.samples(run.data),
    }
    return page.render(run, rows.opening(run), sections)


def row_inspection_page(run: Any) -> str:
    from glyphlab.report import page
    from glyphlab.report.sections import rows

    sections = {
        "Symbols": rows.symbols(run),
        "Data": rows.samples(run.data),
        "Other data": rows.samples(run.other),
    }
    return page.render(run, rows.inspection_opening(run), sections)
