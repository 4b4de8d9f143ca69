"""Two published PyTorch recipes for MNIST, written from their descriptions, in float32."""

import math
import time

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
