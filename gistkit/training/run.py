"""One run of a recipe, from its checks to the finished folder."""

import copy
import hashlib
import json
import logging
import time
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import transformers
from datasets import Dataset

from gistkit.prediction import write_whole
from gistkit.publishing import push, write_card
from gistkit.publishing.runs import RUN_FILE, read_json
from gistkit.starters.packing import find_sources, pack_starter

from .arguments import make_arguments
from .comparing import describe, try_model
from .data import Row, add_guidance, encode, read_data
from .folders import RunFolders, refusing_full_disk
from .long_texts import describe_cuts, fit_to_window, reader
from .lora import Adapter, check_lora
from .models import check_model, make_model
from .optimizing import freeze
from .prompts import PromptProcessor
from .recipe import ModelSettings, Recipe
from .report import describe_gain, for_sharing, make_report
from .scoring import RougeMetrics
from .teaching import Teacher
from .timing import TimeEstimate, TimeLimit
from .trainer import RecipeTrainer

logger = logging.getLogger("gistkit")


def run(recipe: Recipe) -> Path:
    started = time.monotonic()
    folders, data = RunFolders(recipe), recipe.data
    folders.check()
    settings = check_model(recipe)
    arguments = make_arguments(recipe, folders.checkpoints, generates=settings.type is not None)
    if recipe.lora is not None:
        check_lora(recipe.lora)

    with arguments.main_process_first(desc="reading"):  # the others then find everything in the cache
        train, validation = read_data(data, arguments.seed, labelled=recipe.teacher is None)
        if arguments.should_save:
            folders.begin(_digest(train, validation))
        labels = {}
        if recipe.teacher is not None:
            teacher = Teacher(recipe.teacher, folders.checkpoints / "teacher", arguments.device)
            own = validation is not None and all(validation["references"])
            labels = {"teacher": teacher.name, "validated_on_teacher": not own}
            train, validation = teacher.label(train, validation)
            del teacher  # and its model
        compared = [*islice(validation or (), recipe.compare or 0)]  # before an oracle gives them guidance
        train = add_guidance(train, data.guidance, data, arguments.device, training=True)
        if validation is not None:
            validation = add_guidance(
                validation, data.validation_guidance, data, arguments.device, training=False
            )
        transformers.set_seed(arguments.seed)
        model, processor = make_model(settings, train)
        saved = processor
        if settings.type is None:
            processor = PromptProcessor(
                model, saved, train, partial(reader, data=data, device=arguments.device)
            )
            data = replace(data, workers=1)  # Its extractor uses the cores itself.
        train_inputs = encode(train, processor, data, oracle=data.guidance in (None, "oracle"), training=True)
        validation_inputs = None if validation is None else encode(validation, processor, data, oracle=False)
        fit = partial(fit_to_window, model=model, processor=processor, data=data, device=arguments.device)
        cuts = {}
        train_inputs, cuts["train"] = fit(train, train_inputs)
        if validation is not None:
            validation_inputs, cuts["validation"] = fit(validation, validation_inputs)
    if arguments.should_save:
        for notice in describe_cuts(cuts, processor):
            logger.warning(notice)

    sources: dict[str, str] = {}
    if settings.base and (recipe.starter or (recipe.lora is not None and recipe.lora.get("train") is None)):
        sources = find_sources(model, settings.base, settings.revision)
    adapter = None
    if recipe.lora is not None:
        adapter = Adapter(model, recipe.lora, set(model.state_dict()) if settings.path else sources)
    unsaved = model._keys_to_ignore_on_save
    freeze(model, recipe.freeze)

    rouge = None
    if validation is not None and data.validation_guidance == "oracle":
        logger.warning(
            "Validation uses oracle guidance, chosen with the references: its scores are an upper bound."
        )
    if validation is not None and arguments.predict_with_generate:
        rouge = RougeMetrics(processor, validation, oracle=data.validation_guidance == "oracle")
    # The trainer turns off the config's use_cache, and fills the generation config with its own defaults.
    config, generation = copy.deepcopy(model.config), copy.deepcopy(getattr(model, "generation_config", None))
    trainer = RecipeTrainer(
        rates=recipe.rates,
        schedule=recipe.schedule,
        model=model,
        args=arguments,
        data_collator=processor.collate,
        train_dataset=train_inputs,
        eval_dataset=validation_inputs,
        processing_class=saved,
        compute_metrics=rouge,
    )
    trainer.add_callback(TimeEstimate())
    if recipe.max_minutes is not None:
        trainer.add_callback(TimeLimit(started + 60 * recipe.max_minutes, trainer.accelerator))
    resumed = arguments.resume_from_checkpoint or folders.last_checkpoint()
    if resumed:
        logger.warning("Resuming from %s.", resumed)
        arguments.eval_on_start = False  # The checkpoint's log holds the scores from before training.
    with refusing_full_disk(folders.checkpoints):
        trainer.train(resume_from_checkpoint=str(resumed) if resumed else None)

    report = make_report(recipe, settings, trainer, started) | {"cut": cuts} | labels
    if arguments.should_save:
        model.config, model._keys_to_ignore_on_save = config, unsaved
        if arguments.generation_config is None:
            model.generation_config = generation
        with folders.writing() as folder:
            _save(folder, recipe, trainer, adapter, sources, report)
        if compared:
            _compare(recipe.model, folders.output, compared, arguments.device)
        else:
            logger.info(describe_gain(report, arguments.metric_for_best_model))
    trainer.accelerator.wait_for_everyone()
    if recipe.training.get("push_to_hub") and trainer.is_world_process_zero():
        where = {"revision": arguments.hub_revision, "token": recipe.training.get("hub_token")}
        push(folders.output, arguments.hub_model_id, private=arguments.hub_private_repo, **where)
    return folders.output


def _compare(settings: ModelSettings, output: Path, rows: list[Row], device: Any) -> None:
    """Show the default, the model before and the model after, and add their figures to run.json."""
    logger.info(f"The model is saved in {output}. It is now compared with the default, on {len(rows)} rows.")
    trials = {"default": try_model(None, rows, device)}
    if start := settings.path:
        trials["before"] = try_model(start, rows, device, settings.revision)
    trials["after"] = try_model(str(output.resolve()), rows, device)
    report = read_json(output / RUN_FILE)
    report["comparison"] = {"rows": len(rows)} | {name: trial.figures() for name, trial in trials.items()}
    write_whole(output / RUN_FILE, json.dumps(report, indent=2) + "\n")
    against = "the teacher's summaries" if report.get("validated_on_teacher") else "their references"
    logger.warning(describe(trials, rows, against))


def _digest(*parts: Dataset | None) -> str:
    """Changes with the records' content, and with nothing else."""
    digest = hashlib.sha256()
    for records in parts:
        for batch in () if records is None else records.iter(batch_size=1000):
            digest.update(json.dumps(batch).encode())
    return digest.hexdigest()


def _save(
    folder: Path,
    recipe: Recipe,
    trainer: RecipeTrainer,
    adapter: Adapter | None,
    sources: dict[str, str],
    report: dict[str, Any],
) -> None:
    model = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False).cpu().eval()
    factors = {}
    if adapter is not None:
        adapter.save(folder / "adapter")
        factors = adapter.factors()
        adapter.merge()
    model.save_pretrained(folder)
    trainer.processing_class.save_pretrained(folder)
    (folder / RUN_FILE).write_text(json.dumps(report, indent=2) + "\n")
    write_card(folder)
    if recipe.starter:
        base, revision = recipe.model.base, recipe.model.revision
        pack_starter(folder / "starter", model, trainer.processing_class, base, revision, sources, factors)
        (folder / "starter" / RUN_FILE).write_text(json.dumps(for_sharing(report), indent=2) + "\n")
