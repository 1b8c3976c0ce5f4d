"""How long a run will take, and when it must stop."""

import logging
import math
import time
from typing import Any

import torch
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

logger = logging.getLogger("gistkit")

TIMED_STEPS = 3


def about(seconds: float) -> str:
    minutes = math.ceil(seconds / 60)
    if minutes > 120:
        return f"about {minutes / 60:.0f} hours"
    return f"about {minutes} minutes" if minutes > 1 else "under a minute"


class TimeEstimate(TrainerCallback):
    """Says how long training will take, from its first steps and the evaluation before them."""

    def __init__(self) -> None:
        self.first: tuple[int, float] | None = None

    def on_step_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any
    ) -> None:
        step, began = self.first = self.first or (state.global_step, time.monotonic())
        if state.global_step == step + TIMED_STEPS and state.is_world_process_zero:
            left = state.max_steps - state.global_step
            every = (
                state.eval_steps
                if args.eval_strategy == "steps"
                else state.max_steps / state.num_train_epochs
            )
            evaluation = max((entry.get("eval_runtime", 0) for entry in state.log_history), default=0)
            seconds = left * (time.monotonic() - began) / TIMED_STEPS + math.ceil(left / every) * evaluation
            logger.warning(f"Training will take {about(seconds)} more.")


class TimeLimit(TrainerCallback):
    """Ends training, with an evaluation and a checkpoint, at the first step after `deadline`."""

    def __init__(self, deadline: float, accelerator: Any) -> None:
        self.deadline, self.accelerator = deadline, accelerator

    def on_step_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any
    ) -> None:
        late = time.monotonic() >= self.deadline
        if self.accelerator.num_processes > 1:  # all must stop at the same step
            late = bool(self.accelerator.reduce(torch.tensor(float(late), device=args.device), "sum"))
        if late:
            control.should_training_stop = True  # this ends the epoch, which serves the strategy "epoch"
            control.should_evaluate |= args.eval_strategy == "steps"
            control.should_save |= args.save_strategy == "steps"
