"""A training step of an exact Gaussian process on 6,000 points in 8 dimensions, by Cholesky in f64."""

import gpytorch
import torch
from harness.arrays import Torch
from harness.models import training_step
from harness.program import Setting, Step, main


class Regression(gpytorch.models.ExactGP):
    def __init__(self, x: torch.Tensor, y: torch.Tensor) -> None:
        super().__init__(x, y, gpytorch.likelihoods.GaussianLikelihood())
        self.mean = gpytorch.means.ConstantMean()
        self.kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel(ard_num_dims=x.shape[1]))

    def forward(self, x: torch.Tensor) -> gpytorch.distributions.MultivariateNormal:
        return gpytorch.distributions.MultivariateNormal(self.mean(x), self.kernel(x))


def build(setting: Setting) -> Step:
    x = torch.rand(setting.size(6000, 200), 8, dtype=torch.float64, device=setting.device)
    y = (3 * x).sin().sum(dim=1) + 0.1 * torch.randn_like(x[:, 0])
    model = Regression(x, y).to(setting.device, torch.float64).train()
    evidence = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)

    def loss() -> torch.Tensor:
        with gpytorch.settings.max_cholesky_size(len(x)):
            return -evidence(model(x), y)

    return training_step(torch.optim.Adam(model.parameters(), lr=0.01), loss)


if __name__ == "__main__":
    main(build, Torch(), tolerance=1e-8)
