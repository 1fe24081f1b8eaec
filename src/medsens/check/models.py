"""Whether a model can be had: its back end's own checks, and its checkpoint."""

from medsens.check.report import CheckReport
from medsens.config import Config
from medsens.errors import MedsensError
from medsens.jobs.receipts import folder_megabytes
from medsens.models import open_in_study
from medsens.models.failures import Doubt
from medsens.runtime import hub


def check_model(report: CheckReport, config: Config, name: str, on_cluster: bool) -> None:
    """`on_cluster` means that the model will run on a machine other than this one."""
    with report.checking(name), open_in_study(config, name, name in config.tested_models) as model:
        backend, megabytes = model.backend, None
        try:
            backend.probe()
        except Doubt as doubt:
            report.warn(name, str(doubt))
        except MedsensError as error:
            if backend.checkpoint() or not model.has_stored_replies():
                raise
            report.warn(name, f"A run can use its cached replies, but ask nothing new. {error}")
        if checkpoint := backend.checkpoint():
            with report.checking(name):
                megabytes = check_checkpoint(report, *checkpoint)
            # The size of a gated model is known before its licence is accepted.
            megabytes = report.downloads.get(checkpoint[0], megabytes)
        for fault in () if on_cluster else backend.faults_here(megabytes):
            (report.warn if isinstance(fault, Doubt) else report.problem)(name, str(fault))


def check_checkpoint(report: CheckReport, name: str, revision: str | None = None) -> int:
    """Its size in megabytes. The Hub is asked only about a checkpoint that is not on disk."""
    if folder := hub.find(name, revision):
        if not (size := folder_megabytes(str(folder))) and not any(folder.glob("*.json")):
            raise MedsensError(f"{folder} holds no model. Give the folder that has config.json.")
        return size
    from huggingface_hub import HfApi, get_hf_file_metadata, hf_hub_url

    try:
        info = HfApi().model_info(name, revision=revision, files_metadata=True, timeout=15)
        sizes = {file.rfilename: file.size for file in info.siblings or []}
        needed = hub.needed_files(sizes)
        # A gated repository shows its listing to anyone; only its files are refused.
        report.downloads[name] = sum(sizes[file] or 0 for file in needed) // 10**6
        # A mirror's listing may give no sizes.
        for file in {"config.json", *(file for file in needed if sizes[file] is None)}:
            url = hf_hub_url(name, file, revision=revision)
            sizes[file] = get_hf_file_metadata(url, timeout=15).size
        report.downloads[name] = sum(sizes[file] or 0 for file in needed) // 10**6
    except Exception as error:  # the client raises its HTTP library's errors as well as its own
        raise MedsensError(hub.explain_failure(error, name, revision)) from None
    return report.downloads[name]
