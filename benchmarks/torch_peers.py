"""Both autoencoders as one would write them in eager PyTorch. Each returns its final mean training loss."""

import torch
from torch import nn
from torch.nn import functional


def published_autoencoder(data, epochs=100, device="cpu"):
    x = torch.as_tensor(data, device=device)
    samples, genes = x.shape
    weights = torch.empty(50, genes, device=device).uniform_(-1 / genes, 1 / genes)
    params = [tensor.requires_grad_() for tensor in (weights, x.new_zeros(50), x.new_zeros(genes))]
    optimiser = torch.optim.SGD(params, lr=0.1 / samples)

    def loss(seen, rows):
        decoded = torch.sigmoid(seen @ params[0].T + params[1]) @ params[0] + params[2]
        return functional.binary_cross_entropy_with_logits(decoded, rows, reduction="sum") / len(rows)

    for _ in range(epochs):
        for row in x.split(1):
            optimiser.zero_grad()
            loss(torch.where(torch.rand_like(row) < 0.001, torch.rand_like(row), row), row).backward()
            optimiser.step()
    return loss(x, x).item()


def tanh_autoencoder(data, units, epochs, batch, device="cpu"):
    x = torch.as_tensor(data, device=device)
    scale = 0.3 / x.shape[1] ** 0.5
    weights = (scale * torch.randn(units, x.shape[1], device=device)).requires_grad_()
    optimiser = torch.optim.Adam([weights], lr=0.01, betas=(0.9, 0.99))

    def loss(seen, rows):
        return ((torch.tanh(scale * seen @ weights.T) @ weights - rows) ** 2).sum() / 2 / len(rows)

    for _ in range(epochs):
        for rows in torch.randperm(len(x), device=device).split(batch):
            optimiser.zero_grad()
            loss(functional.dropout(x[rows], 0.3), x[rows]).backward()
            optimiser.step()
    return loss(x, x).item()


def variational_autoencoder(data, epochs):
    x = torch.as_tensor(data)
    genes = data.shape[1]
    encoder = nn.Sequential(nn.Linear(genes, 32), nn.ReLU(), nn.Linear(32, 8), nn.ReLU(), nn.Linear(8, 2))
    decoder = nn.Sequential(nn.Linear(1, 8), nn.ReLU(), nn.Linear(8, 32), nn.ReLU(), nn.Linear(32, genes))
    optimiser = torch.optim.Adam([*encoder.parameters(), *decoder.parameters()])

    def loss(rows, noise):
        mean, log_variance = encoder(rows).split(1, dim=1)
        decoded = decoder(mean + noise * torch.randn_like(mean) * (log_variance / 2).exp())
        return (((decoded - rows) ** 2).sum() + (mean**2 + log_variance.exp() - 1 - log_variance).sum()) / 2 / len(rows)

    for _ in range(epochs):
        for rows in torch.randperm(len(x)).split(32):
            optimiser.zero_grad()
            loss(x[rows], 1).backward()
            optimiser.step()
    return loss(x, 0).item()
