"""Filtered backprojection and FFTs on any Vulkan device, with silx's interfaces.

The ops for PyTorch are in `scoria.torch`. The library is loaded, and a device opened, on first use.
"""

from . import scipy_fft
from ._backprojection import Backprojection
from ._device import Device, DeviceInfo, MemoryUsage, devices, get_device, set_device
from ._device_array import DeviceArray, to_device
from ._errors import (
    ArgumentError,
    ArgumentTypeError,
    DeviceLostError,
    Error,
    ForkError,
    NoDeviceError,
    OutOfMemoryError,
    ReconWarning,
    UnsupportedError,
)
from ._fft import FFT

__version__ = "0.1.0"

__all__ = [
    "FFT",
    "ArgumentError",
    "ArgumentTypeError",
    "Backprojection",
    "Device",
    "DeviceArray",
    "DeviceInfo",
    "DeviceLostError",
    "Error",
    "ForkError",
    "MemoryUsage",
    "NoDeviceError",
    "OutOfMemoryError",
    "ReconWarning",
    "UnsupportedError",
    "devices",
    "get_device",
    "scipy_fft",
    "set_device",
    "to_device",
]
