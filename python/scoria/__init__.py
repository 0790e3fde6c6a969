"""Tomography and FFTs on any Vulkan device, for NumPy arrays and for arrays that stay on the device.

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
    FileError,
    ForkError,
    MissingFileError,
    NoDeviceError,
    OutOfMemoryError,
    OutputExistsError,
    ReconWarning,
    UnsupportedError,
)
from ._feldkamp import feldkamp
from ._fft import FFT
from ._geometry import Geometry
from ._projection import Solution, backproject, project, solve
from ._recon import Reconstruction, recon
from ._watch import Progress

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
    "FileError",
    "ForkError",
    "Geometry",
    "MemoryUsage",
    "MissingFileError",
    "NoDeviceError",
    "OutOfMemoryError",
    "OutputExistsError",
    "Progress",
    "ReconWarning",
    "Reconstruction",
    "Solution",
    "UnsupportedError",
    "backproject",
    "devices",
    "feldkamp",
    "get_device",
    "project",
    "recon",
    "scipy_fft",
    "set_device",
    "solve",
    "to_device",
]
