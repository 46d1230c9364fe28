"""Ten measurements for each of 10,000 square-root Kalman filters with 12 states and 6 sensors, in f32."""

import torch
from harness.arrays import Torch
from harness.program import Setting, Step, main

STATES, SENSORS = 12, 6


def build(setting: Setting) -> Step:
    filters = setting.size(10_000, 20)
    with torch.device(setting.device):
        motion = torch.eye(STATES) + 0.05 * torch.randn(filters, STATES, STATES)
        sensing = torch.randn(filters, SENSORS, STATES)
        measurements = torch.randn(10, filters, SENSORS, 1)
        identity = torch.eye(STATES).expand(filters, -1, -1)
        sensor_noise = 0.5 * torch.eye(SENSORS, SENSORS + STATES).expand(filters, -1, -1)
        origin = torch.zeros(filters, STATES, 1)

    def step() -> list[torch.Tensor]:
        mean, root = origin, identity  # the covariance is root' root
        for measurement in measurements:
            mean = motion @ mean
            root = torch.linalg.qr(torch.cat([root @ motion.mT, 0.1 * identity], dim=1), mode="r").R
            stacked = torch.cat([sensor_noise, torch.cat([root @ sensing.mT, root], dim=2)], dim=1)
            r = torch.linalg.qr(stacked, mode="r").R
            innovation_root, gain, root = r[:, :SENSORS, :SENSORS], r[:, :SENSORS, SENSORS:], r[:, SENSORS:, SENSORS:]
            innovation = measurement - sensing @ mean
            mean = mean + gain.mT @ torch.linalg.solve_triangular(innovation_root.mT, innovation, upper=False)
        return [mean, root.mT @ root]

    return step


if __name__ == "__main__":
    main(build, Torch(), tolerance=1e-4)
