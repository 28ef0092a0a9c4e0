"""Fit a model to labelled documents."""

import argparse
from functools import partial
from pathlib import Path

from diarize.batch.outputs import Output, check_outputs
from diarize.cli.options import Wildcards, add_force, positive_integer
from diarize.cli.terminal import progress, say
from diarize.errors import InputError
from diarize.models.archive import read_archive

_PRESETS = ("prose", "open", "patchwork", "forum")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments of `diarize train`."""
    parser.add_argument(
        "folders",
        nargs="+",
        metavar="DIR",
        action=Wildcards,
        help="splices, or PAN problems with their truth",
    )
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="the model file")
    parser.add_argument(
        "--like",
        choices=_PRESETS,
        help="the preset whose handling of text to follow; only open allows commercial use "
        "(default: prose for splices, forum for PAN 2018 and later, otherwise patchwork)",
    )
    parser.add_argument("--annotator", metavar="NAME", help="stanza, or a folder of its models")
    parser.add_argument(
        "--encoder",
        metavar="NAME",
        help="neural, for the shipped adapters, or any transformer's folder or name on the hub",
    )
    parser.add_argument(
        "--steps",
        type=positive_integer,
        default=0,
        metavar="N",
        help="fine-tune that transformer for so many steps (default: only fit a head to it)",
    )
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    add_force(parser)


def _check(args: argparse.Namespace) -> None:
    if args.steps and args.encoder is None:
        raise InputError("--steps needs an --encoder to fine-tune")
    if args.seed < 0:
        raise InputError("the seed must be 0 or more")
    inputs = [path for folder in args.folders for path in Path(folder).glob("*problem*")]
    output = Output(args.output, "model", partial(read_archive, kind="model"))
    check_outputs([output], inputs, force=args.force)


def run(args: argparse.Namespace) -> int:
    """Train the model and save it. Return the exit status."""
    from diarize.datasets.loading import load
    from diarize.evaluation.entrants import preset_for
    from diarize.models.encoders import require_extra
    from diarize.models.presets import base_preset
    from diarize.training.fitting import fit_model

    _check(args)
    fit = partial(fit_model)
    if args.encoder is not None:
        require_extra()
        from diarize.training import neural

        fit = partial(neural.fit_with_encoder, encoder=args.encoder, steps=args.steps)
    problems = [problem for folder in args.folders for problem in load(folder)]
    model = fit(
        problems,
        like=args.like or preset_for(problems),
        name=Path(args.output).stem,
        annotator=args.annotator,
        seed=args.seed,
        progress=progress,
    )
    model.save(args.output)
    say(f"Wrote the model {model.identity} to {args.output}. Use it with --preset.")
    say(
        f"Its verdicts compare with {model.calibration.documents} one-author documents; "
        "a false-alarm rate of 0.05 needs 19, or a calibration of your own."
    )
    say(f"It inherits the terms of {base_preset(model)}: {model.terms.notice}")
    return 0
