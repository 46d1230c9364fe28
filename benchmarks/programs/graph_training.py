"""A full-batch training step of GraphSAGE, in f32, on a random graph of ogbn-arxiv's size."""

import torch
from harness.arrays import Torch
from harness.models import training_step
from harness.program import Setting, Step, main
from torch_geometric.nn import GraphSAGE


def build(setting: Setting) -> Step:
    nodes, edges = setting.size((169_343, 1_166_243), (500, 3000))
    with torch.device(setting.device):
        features, links, labels = torch.randn(nodes, 128), torch.randint(nodes, (2, edges)), torch.randint(40, (nodes,))
    model = GraphSAGE(128, hidden_channels=256, num_layers=3, out_channels=40).to(setting.device)
    optimizer = torch.optim.Adam(model.parameters())
    return training_step(optimizer, lambda: torch.nn.functional.cross_entropy(model(features, links), labels))


if __name__ == "__main__":
    main(build, Torch(), tolerance=5e-3)
