"""Neural networks. They train with PyTorch, and are imported and predict without it."""

from glyphlab.steps.networks.base import check_device
from glyphlab.steps.networks.cnn import CNN
from glyphlab.steps.networks.lenet import LeNet
from glyphlab.steps.networks.mlp import MLP

__all__ = ["CNN", "MLP", "LeNet", "check_device"]
