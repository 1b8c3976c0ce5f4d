"""The `Seq2SeqTrainer` that runs a recipe. Its loop, loss and checkpoints are transformers' own."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch.optim.lr_scheduler import LambdaLR
from transformers import Seq2SeqTrainer, get_scheduler
from transformers.trainer_pt_utils import LengthGroupedSampler

from .optimizing import noam, parameter_groups
from .recipe import Rate
from .scoring import RougeMetrics


class RecipeTrainer(Seq2SeqTrainer):
    """Adds groups of learning rates, the Noam schedule, and the experts' load in the log."""

    optimizer: Any
    lr_scheduler: Any

    def __init__(self, *, rates: Sequence[Rate], schedule: str | None, **trainer_arguments: Any) -> None:
        super().__init__(**trainer_arguments)
        self.rates, self.schedule = rates, schedule
        #: The full result of each evaluation, by step.
        self.reports: dict[int, dict[str, Any]] = {}
        self._order = torch.Generator()
        self._validation_load: dict[str, Any] = {}

    def create_optimizer(self, model: Any = None) -> Any:
        if self.optimizer is not None or not self.rates:
            return super().create_optimizer(model)
        model = self.model if model is None else model
        decaying = set(self.get_decay_parameter_names(self.model))
        groups = parameter_groups(
            self.model.named_parameters(),
            self.rates,
            self.args.learning_rate,
            self.args.weight_decay,
            decaying,
        )
        optimizer_class, options = self.get_optimizer_cls_and_kwargs(self.args, model)
        self.optimizer = optimizer_class(groups, **options)
        return self.optimizer

    def create_scheduler(self, num_training_steps: int, optimizer: Any = None) -> Any:
        optimizer = self.optimizer if optimizer is None else optimizer
        own = [group.get("warmup_steps") for group in optimizer.param_groups]
        if self.lr_scheduler is not None or (self.schedule is None and set(own) == {None}):
            return super().create_scheduler(num_training_steps, optimizer)
        common = self.args.get_warmup_steps(num_training_steps)
        factors = [self._factor(common if steps is None else steps, num_training_steps) for steps in own]
        self.lr_scheduler = LambdaLR(optimizer, factors)
        return self.lr_scheduler

    def _factor(self, warmup_steps: int, total_steps: int) -> Callable[[int], float]:
        """One group's learning-rate factor, as a function of the step."""
        if self.schedule == "noam":
            if warmup_steps < 1:
                raise ValueError("Some parameters match no rate, so Noam needs training.warmup_steps too.")
            return partial(noam, warmup_steps=warmup_steps)
        stand_in = torch.optim.SGD([torch.zeros(1)], lr=self.args.learning_rate)
        name = self.args.lr_scheduler_type
        scheduler = get_scheduler(name, stand_in, warmup_steps, total_steps, self.args.lr_scheduler_kwargs)
        if not isinstance(scheduler, LambdaLR):
            raise ValueError(f"The schedule {name.value} has no warm-up: drop warmup_steps from the rates.")
        return scheduler.lr_lambdas[0]

    def log(self, logs: dict[str, Any], start_time: float | None = None) -> None:
        if logs.keys() & {"loss", "eval_loss"} and (load := self._pop_expert_load()) is not None:
            load = self.accelerator.reduce(load.to(self.args.device), "mean")  # [layers, experts]
            shares = dict(enumerate(load.mean(0).tolist())) | {
                "min": load.min().item(),
                "max": load.max().item(),
            }
            prefix = "eval_" if "eval_loss" in logs else ""
            logs |= {f"{prefix}expert_load_{key}": share for key, share in shares.items()}
            if prefix:
                self._validation_load = {"expert_load": load.tolist()}
        super().log(logs, start_time)

    def _pop_expert_load(self) -> torch.Tensor | None:
        return self.model.pop_expert_load() if hasattr(self.model, "pop_expert_load") else None

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        self._pop_expert_load()  # training's tokens are not counted with validation's
        # Scoring the untrained model must not change the weights that a seed leads to.
        with torch.random.fork_rng(devices=[], enabled=self.state.global_step == 0):
            metrics = super().evaluate(*args, **kwargs)
        rouge = self.compute_metrics.report if isinstance(self.compute_metrics, RougeMetrics) else None
        self.reports[self.state.global_step] = {
            "loss": metrics.get("eval_loss"),
            **(rouge or {}),
            **self._validation_load,
        }
        return metrics

    def _get_eval_sampler(self, eval_dataset: Any) -> None:
        """Keep the records' order, which ROUGE relies on, even when training groups by length."""

    def _get_train_sampler(self, train_dataset: Any = None) -> Any:
        sampler = super()._get_train_sampler(train_dataset)
        if isinstance(sampler, LengthGroupedSampler):
            # By default it uses the global random state, which resuming restores too late.
            sampler.generator = self._order
        return sampler

    def _run_epoch(self, *, epoch: int, **kwargs: Any) -> None:
        self._order.manual_seed((self.args.data_seed or self.args.seed) + epoch)
        if self.state.global_step >= self.state.max_steps:  # resumed from the last step: take no more
            self.control.should_training_stop = True
        else:
            super()._run_epoch(epoch=epoch, **kwargs)
