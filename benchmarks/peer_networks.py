"""Published PyTorch recipes, written from their descriptions, in float32."""

import math
import time
from itertools import pairwise

import torch
from torch import nn

from benchmarks.harness import Result


def fast_recipe(device, steps_per_epoch):
    """tuomaso/train_mnist_fast: one epoch, in order, in batches of 256."""
    net = nn.Sequential(
        *(nn.Conv2d(1, 24, 5), nn.MaxPool2d(2), nn.ReLU()),
        *(nn.Conv2d(24, 32, 3), nn.MaxPool2d(2), nn.ReLU()),
        *(nn.Flatten(), nn.Linear(800, 256), nn.ReLU(), nn.Linear(256, 10)),
    ).to(device)
    optimizer = torch.optim.Adam(net.parameters(), 0.01, betas=(0.7, 0.9))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 0.01, total_steps=steps_per_epoch, cycle_momentum=False
    )
    return net, optimizer, schedule


def example_recipe(device, steps_per_epoch):
    """PyTorch's MNIST example: 14 epochs in batches of 64, without its slow data loader."""
    net = nn.Sequential(
        *(nn.Conv2d(1, 32, 3), nn.ReLU(), nn.Conv2d(32, 64, 3), nn.ReLU()),
        *(nn.MaxPool2d(2), nn.Dropout(0.25), nn.Flatten()),
        *(nn.Linear(9216, 128), nn.ReLU(), nn.Dropout(0.5), nn.Linear(128, 10)),
    ).to(device)
    optimizer = torch.optim.Adadelta(net.parameters(), 1.0)
    return net, optimizer, torch.optim.lr_scheduler.StepLR(optimizer, steps_per_epoch, 0.7)


def run(recipe, data, seed, *, batch, epochs, device="cpu"):
    """Time training and predicting, after a warm-up, with the data already on the device."""
    x, y, x_test, y_test = (torch.tensor(array, device=device) for array in data)
    x, x_test = ((images[:, None] / 255 - 0.1307) / 0.3081 for images in (x, x_test))

    def fit_and_score(x, y, epochs):
        net, optimizer, schedule = recipe(device, math.ceil(len(x) / batch))
        for _ in range(epochs):
            for images, labels in zip(x.split(batch), y.split(batch), strict=True):
                optimizer.zero_grad()
                nn.functional.cross_entropy(net(images), labels).backward()
                optimizer.step()
                schedule.step()
        net.eval()
        with torch.no_grad():
            predicted = torch.cat([net(images).argmax(1) for images in x_test.split(250)])
        return (predicted == y_test).float().mean().item()

    few = 8 * batch + len(x) % batch
    fit_and_score(x[:few], y[:few].long(), 1)
    torch.manual_seed(seed)
    start = time.perf_counter()
    accuracy = fit_and_score(x, y.long(), epochs)
    return Result(time.perf_counter() - start, accuracy)


class _Residual(nn.Module):
    def __init__(self, given, width, stride):
        super().__init__()
        self.body = nn.Sequential(
            *(nn.Conv2d(given, width, 3, stride, 1, bias=False), nn.BatchNorm2d(width), nn.ReLU()),
            *(nn.Conv2d(width, width, 3, 1, 1, bias=False), nn.BatchNorm2d(width)),
        )
        self.skip = nn.Identity()
        if stride > 1:
            self.skip = nn.Sequential(nn.Conv2d(given, width, 1, stride), nn.BatchNorm2d(width))

    def forward(self, x):
        return (self.body(x) + self.skip(x)).relu()


def resnet18(data, seconds, seed, batch=128):
    """He and others' ResNet-18 with its own stem, crops, mirroring, and one cycle of SGD in time.

    The stem for 32x32 images takes 15 times the arithmetic, and would hardly finish an epoch.
    """
    torch.manual_seed(seed)
    start = time.perf_counter()
    x, y, x_test, y_test = map(torch.tensor, data)
    widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
    net = nn.Sequential(
        *(nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64), nn.ReLU()),
        nn.MaxPool2d(3, 2, 1),
        *(_Residual(a, b, b // a) for a, b in pairwise(widths)),
        *(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, int(y.max()) + 1)),
    ).to(memory_format=torch.channels_last)
    optimizer = torch.optim.SGD(net.parameters(), 0.1, 0.9, weight_decay=5e-4, nesterov=True)

    def scaled(images):
        return (images.permute(0, 3, 1, 2) / 255 - 0.47) / 0.25

    steps = 0
    while (done := (time.perf_counter() - start) / seconds) < 1:
        rows, (top, left) = torch.randint(len(x), (batch,)), torch.randint(9, (2,))
        images = nn.functional.pad(scaled(x[rows]), [4] * 4, "reflect")
        images = images[..., top : top + x.shape[1], left : left + x.shape[2]]
        images = torch.where(torch.rand(batch, 1, 1, 1) < 0.5, images, images.flip(3))
        optimizer.param_groups[0]["lr"] = 0.1 * min(done / 0.2, (1 - done) / 0.8)
        optimizer.zero_grad()
        nn.functional.cross_entropy(net(images), y[rows]).backward()
        optimizer.step()
        steps += 1
    net.eval()
    with torch.no_grad():
        predicted = torch.cat([net(scaled(images)).argmax(1) for images in x_test.split(250)])
    accuracy = (predicted == y_test).float().mean().item()
    return Result(time.perf_counter() - start, accuracy, f"{steps * batch / len(x):.1f} epochs")
