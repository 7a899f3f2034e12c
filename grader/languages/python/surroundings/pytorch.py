"""Runs PyTorch code on one core of the CPU, whatever machine it was written for."""

from __future__ import annotations

import copy
import os
import re
from collections.abc import Callable
from functools import partial, wraps
from types import ModuleType
from typing import Any, NoReturn

from grader.languages.python.loading.faults import Unprovided
from grader.languages.python.loading.hooks import when_imported
from grader.program import Program

_GPU = re.compile(r"(cuda|mps)(:\d+)?")
_MENTIONS_GPU = re.compile(rb"cuda|mps\b")
#: What takes a device, among the functions of `torch` and the methods of a tensor.
_FUNCTIONS = """
    arange as_tensor asarray empty empty_like eye full full_like linspace logspace normal ones
    ones_like rand rand_like randint randint_like randn randn_like randperm scalar_tensor
    set_default_device sparse_coo_tensor sparse_csr_tensor tensor tril_indices triu_indices zeros
    zeros_like
"""
_METHODS = "new_empty new_full new_ones new_tensor new_zeros to"
_TENSOR_TYPES = "Bool Byte Double Float Half Int Long"


def prepare(program: Program) -> None:
    when_imported("torch", _use_one_process)
    when_imported("torch", _use_own_files)
    sources = [*program.files.values(), *program.given.values()]
    when_imported("torch", partial(_do_without_gpu, sources))


def _use_one_process(torch: ModuleType) -> None:
    """A worker can start neither a loader's processes nor a compiler."""
    loaders = torch.utils.data.dataloader

    def iterate(loader: Any) -> Any:
        alone = copy.copy(loader)  # the program's own keeps its settings, which a check may read
        vars(alone).update(num_workers=0, timeout=0, pin_memory=False)
        return loaders._SingleProcessDataLoaderIter(alone)

    def uncompiled(model: Any = None, **_: object) -> Any:
        return uncompiled if model is None else model

    loaders.DataLoader.__iter__ = iterate
    vars(torch).update(compile=uncompiled)
    _skip(torch, "set_num_threads", "set_num_interop_threads")


def _use_own_files(torch: ModuleType) -> None:
    save, load = torch.save, torch.load

    @wraps(save)
    def save_anywhere(obj: object, f: Any, *args: Any, **kwargs: Any) -> None:
        if not isinstance(f, str | os.PathLike):
            return save(obj, f, *args, **kwargs)  # type: ignore[no-any-return]
        with open(f, "wb") as file:  # unlike PyTorch's own, this makes the folder
            return save(obj, file, *args, **kwargs)  # type: ignore[no-any-return]

    @wraps(load)
    def load_on_cpu(f: Any, map_location: object = None, *args: Any, **kwargs: Any) -> Any:
        return load(f, "cpu", *args, **kwargs)

    vars(torch).update(save=save_anywhere, load=load_on_cpu)


def _do_without_gpu(sources: list[bytes], torch: ModuleType) -> None:
    """The CPU stands in wherever it can. Any other use of a GPU is our lack."""
    tensor = torch.Tensor
    for name in ("cuda", "pin_memory"):
        setattr(tensor, name, lambda self, *_, **__: self)
    vars(torch.cuda).update(_lazy_init=_refuse)
    _skip(torch.cuda, "synchronize", "set_device")
    if not any(map(_MENTIONS_GPU.search, sources)):  # spares other programs the wrappers' time
        return
    _skip(torch.mps, "synchronize", "empty_cache")
    for kind in _TENSOR_TYPES.split():
        setattr(torch.cuda, f"{kind}Tensor", getattr(torch, f"{kind}Tensor"))

    def on_cpu(value: object) -> object:
        names_gpu = isinstance(value, str | torch.device) and _GPU.fullmatch(str(value))
        return "cpu" if names_gpu else value

    def moved(function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function, updated=())
        def call(*args: Any, **kwargs: Any) -> Any:
            return function(*map(on_cpu, args), **{k: on_cpu(v) for k, v in kwargs.items()})

        return call

    for owner, names in ((torch, _FUNCTIONS), (tensor, _METHODS)):
        for name in names.split():
            setattr(owner, name, moved(getattr(owner, name)))
    real = torch.Generator

    class AnyGenerator(type):
        def __call__(cls, device: object = "cpu") -> Any:
            return real(on_cpu(device))

        def __instancecheck__(cls, instance: object) -> bool:
            return isinstance(instance, real)

    vars(torch)["Generator"] = AnyGenerator("Generator", (), {})


def _skip(module: ModuleType, *names: str) -> None:
    """Each name gets its own function, since `torch._dynamo` refuses one that has two names."""
    for name in names:
        setattr(module, name, lambda *_, **__: None)


def _refuse() -> NoReturn:
    raise Unprovided("library", "It needs CUDA and a GPU.")
