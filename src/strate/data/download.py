"""Public data sets, fetched once into a cache and checked against their digests."""

import gzip
import os
import sys
import zlib
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from strate.errors import DataError

FILES = (
    "train-images-idx3-ubyte",
    "train-labels-idx1-ubyte",
    "t10k-images-idx3-ubyte",
    "t10k-labels-idx1-ubyte",
)
_MAX_FILE_BYTES = 64 << 20
_TIMEOUT_SECONDS = 10


class Download(NamedTuple):
    mirrors: tuple[str, ...]
    #: SHA-256 of each of FILES once unpacked: the gzip wrappers differ between mirrors.
    digests: tuple[str, ...]


DOWNLOADS = {
    # Y. LeCun, C. Cortes and C. Burges
    "mnist": Download(
        (
            "https://ossci-datasets.s3.amazonaws.com/mnist",
            "https://storage.googleapis.com/cvdf-datasets/mnist",
        ),
        (
            "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db",
            "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5",
            "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7",
            "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2",
        ),
    ),
    # Zalando Research
    "fashion-mnist": Download(
        (
            "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion",
            "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com",
        ),
        (
            "c59f468a2f672dc815687fe0f83887768d799fd8a3f3276145d20f83aa44d888",
            "bad3541b69d912435c50bb6ba87bec294ff4f6a2e1246121d8633921760443d9",
            "5b4141f0afbad91edebe8549f8fcffe087ea10ca49f1dbef5c9a5cd8815ce37b",
            "0402a96d92fd2663957122ceb108a494c5af83dab82d92729df917d7dec38c34",
        ),
    ),
}


def fetch(name: str) -> Path:
    """The cached folder of a data set's IDX files, after downloading any that it lacks."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    folder = Path(os.environ.get("STRATE_CACHE") or pooch.os_cache("strate")) / name
    folder.mkdir(parents=True, exist_ok=True)
    mirrors, digests = DOWNLOADS[name]
    if own := os.environ.get("STRATE_MIRROR"):
        mirrors = (f"{own.rstrip('/')}/{name}",)
    for file, digest in zip(FILES, digests, strict=True):
        failures = []
        for mirror in mirrors:
            url = f"{mirror}/{file}.gz"
            try:
                pooch.retrieve(url, f"sha256:{digest}", file, folder, downloader=_download_unpacked)
                break
            except (OSError, ValueError, EOFError, zlib.error) as error:
                failures.append(f"  {url}: {_reason(error)}")
        else:
            raise DataError(
                "\n".join([f"Could not download {name}.", *failures])
                + f"\nPut its four IDX files ({FILES[0]}.gz and the others) in a folder, and give "
                f"that folder in place of the name: strate train path/to/{name}"
            )
    return folder


def _download_unpacked(url: str, destination: str, _pooch: object) -> None:
    import pooch

    if sys.stderr.isatty():
        print(f"Downloading {url}", file=sys.stderr)
    with TemporaryFile() as packed:
        pooch.HTTPDownloader(chunk_size=1 << 16, timeout=_TIMEOUT_SECONDS)(url, packed, None)
        packed.seek(0)
        Path(destination).write_bytes(
            gzip.GzipFile(fileobj=packed, mode="rb").read(_MAX_FILE_BYTES)
        )


def _reason(error: Exception) -> str:
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered {response.status_code}"
    if isinstance(error, OSError) and not isinstance(error, gzip.BadGzipFile):
        return error.strerror or "no connection"
    return "the file does not match its checksum"
