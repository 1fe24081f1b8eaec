"""Loads a checkpoint's config, tokenizer and weights, and refuses what would give false replies."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file
from transformers import AutoConfig, AutoTokenizer, BertConfig

from medsens.errors import MedsensError
from medsens.models.local.basics import (
    WIDTHS,
    Unanswerable,
    bytes_per_weight,
    is_out_of_memory,
    read_config,
)
from medsens.models.local.fast.llama import is_covered
from medsens.models.local.spec import LocalSpec
from medsens.models.refusals import TOO_LONG
from medsens.records import Prompt
from medsens.runtime import hub
from medsens.runtime.linear import ExactLogits, has_half_kernel, pack_linears

_AUTO_CLASSES: dict[str, Any] = {
    "causal": transformers.AutoModelForCausalLM,
    "seq2seq": transformers.AutoModelForSeq2SeqLM,
    "encoder": transformers.AutoModelForMaskedLM,
    "multimodal": transformers.AutoModelForImageTextToText,
}
# These use their linear layers only by calling them, so the layers can be replaced.
PACKABLE = {"bert", "roberta", "xlm-roberta", "distilbert", "t5"}
NO_STATED_LENGTH = 10**9  # a tokenizer without a maximum length reports 1e30


class Checkpoint:
    def __init__(self, spec: LocalSpec, device: str, dtype: str) -> None:
        self.spec, self.device, self.dtype = spec, device, getattr(torch, dtype)
        self.folder = hub.locate(spec.id, spec.revision)
        self._options = {"trust_remote_code": spec.trust_remote_code}
        with self._explained():
            self.config = self._load_config()
            self.tokenizer = self._load_tokenizer()
        self.kind = _detect_kind(self.config) if spec.kind == "auto" else spec.kind
        # A multimodal model, like mistral3, may have no class for text alone. It answers text too.
        kinds = [self.kind, "multimodal"] if self.kind == "causal" else [self.kind]
        self._made_as = next((kind for kind in kinds if _class_of(self.config, kind)), self.kind)
        if not (_class_of(self.config, self._made_as) or spec.trust_remote_code):
            raise MedsensError(
                f"transformers cannot run {spec.id}, a {self.config.model_type} model, as the kind "
                f"'{self.kind}'. Correct the model's kind, or use a language model."
            )
        self.suits_own_loop = (
            self.kind == "causal"
            and spec.engine == "auto"
            and not spec.quantisation
            and is_covered(self.config)
        )
        self.context_length = self._context_length()
        self.exact_logits = ExactLogits()

    def load(self) -> tuple[Any, bool]:
        """The model, and whether its language-model head is trained. All the rest must be."""
        with self._explained(), quiet_loading():
            loader, source = self._source()
            model, report = loader.from_pretrained(
                config=self.config,
                output_loading_info=True,
                use_kernels=False,  # they are code from the Hub, and outside the cache's key
                **source,
                **self._placement(),
            )
        del source  # else it keeps each weight after its layer has been replaced
        missing = sorted(key for key in report["missing_keys"] if "pooler" not in key)
        body = "" if model.base_model is model else f"{model.base_model_prefix}."
        if missing and (self.kind != "encoder" or any(key.startswith(body) for key in missing)):
            raise MedsensError(
                f"{self.spec.id} has no trained weights for {', '.join(missing[:3])}, so as a "
                f"{self.kind} model it would answer at random. Use a checkpoint that has them, or "
                "correct the model's kind."
            )
        model.eval().requires_grad_(False)
        head = model.get_output_embeddings()
        if self.config.model_type in PACKABLE:
            pack_linears(model)
        self.exact_logits.attach(head, model.get_output_embeddings(), self.dtype)
        return model, not missing

    def check_fits(self, prompt: Prompt, tokens: int, reply_tokens: int = 0) -> None:
        if self.context_length and tokens + reply_tokens > self.context_length:
            reply = f" and up to {reply_tokens} for the reply" if reply_tokens else ""
            raise Unanswerable(
                TOO_LONG,
                f"Question {prompt.question_id} needs {tokens} tokens{reply}, but "
                f"{self.spec.title} has a context of {self.context_length}. Nothing is cut. Lower "
                "the model's examples or max_new_tokens, or raise its context_length if it can "
                "read more, as T5 can.",
            )

    def _source(self) -> tuple[Any, dict[str, Any]]:
        """The class that loads the weights, and where it gets them and in which dtype.

        Weights that will be laid out anew are read here. transformers would map their file, and
        every page of it would stay in memory beside the new layout.
        """
        spec, names = self.spec, hub.weight_files(self.folder)
        files = [self.folder / name for name in names if name.endswith(".safetensors")]
        laid_out = self.suits_own_loop or self.config.model_type in PACKABLE
        plain = self.device == "cpu" and not (spec.quantisation or spec.trust_remote_code)
        if not (files and laid_out and plain):
            source = {"pretrained_model_name_or_path": self.folder, "dtype": self.dtype}
            return _AUTO_CLASSES[self._made_as], source | self._options
        weights = {k: w for file in files for k, w in load_file(file, backend="pread").items()}
        stored, dtype = {w.dtype for w in weights.values()}, self.dtype
        widens = self.suits_own_loop and dtype == torch.float32 and has_half_kernel()
        if widens and stored in ({torch.bfloat16}, {torch.float16}):
            [dtype] = stored  # HalfLinear computes in float32 from these
        source = {"pretrained_model_name_or_path": None, "state_dict": weights, "dtype": dtype}
        return _class_of(self.config, self.kind), source

    def _load_config(self) -> Any:
        stated = read_config(self.spec)
        if "model_type" not in stated and "type_vocab_size" in stated:
            return BertConfig.from_pretrained(self.folder)  # converted from Google's first BERT
        return AutoConfig.from_pretrained(self.folder, **self._options)

    def _load_tokenizer(self) -> Any:
        lowercase = self.spec.lowercase
        if lowercase is None:
            lowercase = _unstated_casing(self.folder)
        casing = {} if lowercase is None else {"do_lower_case": lowercase}
        tokenizer = AutoTokenizer.from_pretrained(
            self.folder, config=self.config, **casing, **self._options
        )
        require_vocabulary(tokenizer)
        beside = self.folder / "chat_template.json"  # where a multimodal checkpoint may keep it
        if not tokenizer.chat_template and beside.exists():
            tokenizer.chat_template = json.loads(beside.read_bytes())["chat_template"]
        lowers = tokenizer.tokenize("A b") == tokenizer.tokenize("a b")
        if self.spec.lowercase not in (None, lowers):
            raise ValueError("its tokenizer's casing cannot be set; remove the lowercase setting")
        return tokenizer

    def _context_length(self) -> int | None:
        config = self.config.get_text_config()
        positions = positions_of(config)
        if self.spec.context_length is None:
            stated = self.tokenizer.model_max_length
            return positions or (stated if stated < NO_STATED_LENGTH else None)
        learned = not getattr(config, "rope_parameters", None)
        if positions and learned and self.spec.context_length > positions:
            raise MedsensError(
                f"{self.spec.id} has only {positions} positions. Lower its context_length."
            )
        return self.spec.context_length

    def _placement(self) -> dict[str, Any]:
        """One device if the weights leave room on it; else accelerate spreads them over all."""
        placement: dict[str, Any] = {"device_map": self.device}
        if self.device == "cuda" and torch.cuda.device_count() > 1:
            weights = hub.weight_bytes(self.folder) / bytes_per_weight(self.spec)
            width = WIDTHS.get(self.spec.quantisation or "", self.dtype.itemsize)
            if weights * width > 0.7 * torch.cuda.mem_get_info()[0]:
                placement["device_map"] = "auto"
        if self.spec.quantisation:
            placement["quantization_config"] = transformers.BitsAndBytesConfig(
                load_in_8bit=self.spec.quantisation == "8bit",
                load_in_4bit=self.spec.quantisation == "4bit",
                bnb_4bit_quant_type="nf4",
                bnb_4bit_compute_dtype=self.dtype,
            )
        return placement

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except MedsensError:
            raise
        except Exception as error:  # each file format has errors of its own
            cause = str(error).strip().partition("\n")[0]
            if is_out_of_memory(error):
                cause = (
                    f"its weights do not fit on {self.device}. Set its quantisation or a 16-bit "
                    "dtype, or give it more GPUs."
                )
            elif "trust_remote_code" in str(error):
                cause = (
                    "it runs code of its own. If you have read and trust that code, set "
                    "trust_remote_code: true and a revision for this model."
                )
            raise MedsensError(f"{self.spec.id} could not be loaded: {cause}") from error


@contextmanager
def quiet_loading() -> Iterator[None]:
    """Hide transformers' table of unused and missing weights: its callers check those."""
    logging = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def require_vocabulary(tokenizer: Any) -> None:
    """Where the files are missing, transformers makes up a tokenizer that knows no word."""
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise ValueError("it has no tokenizer files; save the tokenizer beside the weights")


def positions_of(config: Any) -> int | None:
    positions = getattr(config, "max_position_embeddings", None)
    if positions and "roberta" in config.model_type:
        positions -= config.pad_token_id + 1  # its positions start after the padding's
    return positions


def _class_of(config: Any, kind: str) -> Any:
    return _AUTO_CLASSES[kind]._model_mapping.get(type(config), None)


def _detect_kind(config: Any) -> str:
    if getattr(config, "is_encoder_decoder", False):
        return "seq2seq"
    writes = any(name.endswith("ForCausalLM") for name in config.architectures or ())
    return "encoder" if _class_of(config, "encoder") and not writes else "causal"


def _unstated_casing(folder: Path) -> bool | None:
    """Whether a bare vocab.txt is lower case. transformers would assume that it is."""
    settings, vocabulary = folder / "tokenizer_config.json", folder / "vocab.txt"
    if not vocabulary.exists() or (
        settings.exists() and "do_lower_case" in json.loads(settings.read_text(encoding="utf-8"))
    ):
        return None
    words = vocabulary.read_text(encoding="utf-8").split()
    return not any(word.isascii() and word.isalpha() and not word.islower() for word in words)
