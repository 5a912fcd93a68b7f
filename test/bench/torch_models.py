"""Small models for shape_env.py. Each function gives one, and example inputs."""

import torch
from torch import nn
from torch.nn import functional


def encoder():
    layer = nn.TransformerEncoderLayer(32, 4, 64, batch_first=True)
    return nn.TransformerEncoder(layer, 2, enable_nested_tensor=False), [torch.randn(3, 17, 32)]


def decoder_step():
    project = nn.Linear(32, 96)

    def step(x, keys, values):
        batch, seq, _ = x.shape
        q, k, v = project(x).view(batch, seq, 3, 4, 8).permute(2, 0, 3, 1, 4)
        k, v = torch.cat([keys, k], 2)[:, :, -64:], torch.cat([values, v], 2)[:, :, -64:]
        mask = torch.ones(seq, k.shape[2]).tril(k.shape[2] - seq).log()
        mixed = (q @ k.transpose(2, 3) + mask).softmax(-1) @ v
        return mixed.transpose(1, 2).reshape(batch, seq, 32), k, v

    return step, [torch.randn(3, 5, 32), torch.randn(3, 4, 11, 8), torch.randn(3, 4, 11, 8)]


def classifier():
    layers = [nn.Conv2d(3, 8, 7, 2, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(3, 2, 1)]
    layers += [nn.Conv2d(8, 16, 3, 2, 1), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(16, 10)]
    return nn.Sequential(*layers), [torch.randn(2, 3, 61, 77)]


def unet():
    down, up, last = nn.Conv2d(3, 8, 3, 2, 1), nn.ConvTranspose2d(8, 4, 2, 2), nn.Conv2d(7, 2, 1)

    def run(x):
        joined = last(torch.cat([x, up(down(x).relu())], 1))
        return functional.interpolate(joined, scale_factor=2.0)

    return run, [torch.randn(2, 3, 24, 40)]


def windows():
    mix = nn.Linear(6, 6)

    def run(x):
        x = functional.pad(x, (0, 0, 0, -x.shape[2] % 7, 0, -x.shape[1] % 7))
        batch, height, width, _ = x.shape
        tiles = x.view(batch, height // 7, 7, width // 7, 7, 6).transpose(2, 3).reshape(-1, 49, 6)
        tiles = mix(tiles).view(batch, height // 7, width // 7, 7, 7, 6)
        return tiles.transpose(2, 3).reshape(batch, height, width, 6)

    return run, [torch.randn(2, 19, 30, 6)]


def detections():
    score = nn.Linear(4, 1)

    def run(boxes):
        kept = boxes[score(boxes).squeeze(1) > 0]
        return torch.cat([kept, boxes]).view(-1, 2).sum(0)

    return run, [torch.randn(50, 4)]


MODELS = [encoder, decoder_step, classifier, unet, windows, detections]
