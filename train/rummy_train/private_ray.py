"""The public path of `private_ray_environment`."""

from rummy_train.interop.private_ray import private_ray_environment

__all__ = ["private_ray_environment"]
