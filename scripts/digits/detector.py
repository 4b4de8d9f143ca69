"""Training the row detector on made-up pages."""

from glyphlab.steps.networks.detecting import Detecting
from glyphlab.steps.networks.plan import Plan
from glyphlab.steps.networks.row_network import detector_architecture
from glyphlab.synthesis.pages import page
from scripts.digits.rows import echoed

ARCHITECTURE = detector_architecture()
EPOCHS = 22  # Of 4,000 pages.


def loop(dice, mnist, epochs, begun, device):
    pages = echoed(dice, iter(lambda: page(dice, mnist), None), 500)
    plan = Plan("muon", 0.016, 8, epochs, schedule="linear", weight_decay=0.01, begun=begun)
    return Detecting(ARCHITECTURE, plan, pages, 500, device)
