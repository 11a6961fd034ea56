"""Parses the file names in a learning platform's download, which identify the students."""

import re
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple


class Platform(StrEnum):
    """The values are hashed into the keys of manual grades, so they must never change."""

    MOODLE = "Moodle"
    BLACKBOARD = "Blackboard"
    BRIGHTSPACE = "Brightspace"
    CANVAS = "Canvas"


# \w excludes the vowel signs of Hindi and Thai, and the mojibake of a misdecoded zip entry.
CANVAS_NAME = r"[\w%\x80-\U0010ffff]*?"
CANVAS_SUFFIX = r"((text|link)\.html|(?P<attachment_id>[1-9]\d*)_(?!(text|link)\.html$).+)"
# A group's name can end in a number: "12_41005_9900105_hw1.ipynb", "team_3_41005_9900105_hw1.ipynb"
CANVAS_GROUP_PATTERN = (
    rf"(?P<name>\d+|{CANVAS_NAME}(?<!LATE)_\d{{1,3}})_(?P<id>\d+)_{CANVAS_SUFFIX}"
)
FILE_NAME_PATTERNS = {
    # "Ann Lee_52003_assignsubmission_file/hw1.ipynb", or the same without a directory. In a group
    # assignment, these are the group's name and id. The default group has no id.
    Platform.MOODLE: r"(?P<name>.*?)(_(?P<id>\d+)|(?<=^Default group))_assignsubmission_.*",
    # "Homework 1_alee_attempt_2027-01-02-09-26-53_hw1.ipynb". Either name may contain a _.
    Platform.BLACKBOARD: r"(?P<id>.+?_.+?)_attempt_(?P<time>\d{4}(-\d\d){2,}).*",
    # "13394-80551 - Ann Lee - Jan 2, 2027 926 AM - hw1.ipynb", or the same as a directory
    Platform.BRIGHTSPACE: r"(?P<id>\d+-\d+) - .+? - (?P<time>.*?\d{4}.*?)( - .*)?",
    # "leeann_LATE_41005_9900105_hw1.ipynb", or "LATE_anon_Qx3bT_9900105_hw1.ipynb"
    Platform.CANVAS: rf"((?P<name>{CANVAS_NAME})_)??(?P<late>LATE_)?"
    rf"(?P<id>[1-9]\d*|anon_[A-Za-z0-9]{{5}})_{CANVAS_SUFFIX}",
}


class Origin(NamedTuple):
    """What a file's name says. A plain name has no platform, and is its own `id`."""

    platform: Platform | None = None
    id: str = ""  # the platform's id for the student, or for a Moodle group
    name: str = ""
    time: tuple[int, ...] = ()  # of the attempt
    attachment_id: int = 0  # Canvas's id for the file, which does not order attempts
    is_late: bool = False  # by Canvas's LATE in the name

    @property
    def identity(self) -> str:
        """What identifies the student across resubmissions."""
        return f"{self.platform}/{self.id}" if self.platform else self.id


def parse_origin(path: str, platform_name: str | None = None) -> Origin:
    """Parse the outermost matching component of `path`: students name the inner ones.

    `platform_name` is the value of --platform. If it is None, every platform is tried.
    """
    components = path.split("/")
    platforms = [each for each in Platform if platform_name in (None, each.lower())]
    for depth, component in enumerate(components, 1):
        for platform in platforms:
            match = re.fullmatch(FILE_NAME_PATTERNS[platform], component)
            if match and platform == Platform.CANVAS:  # its download has no subdirectories
                match = resolve_canvas_group(match) if depth == len(components) else None
            if match:
                fields = match.groupdict("")
                return Origin(
                    platform,
                    fields["id"],
                    fields.get("name", ""),
                    parse_time(fields.get("time", ""), platform),
                    int(fields.get("attachment_id") or 0),
                    bool(fields.get("late")),
                )
    return Origin(id=path)


def resolve_canvas_group(match: re.Match[str]) -> re.Match[str]:
    """Return the match for a group's name, if the `id` of `match` is the end of one.

    Of three consecutive numbers, the third may instead start the student's own file name. It is
    taken for the attachment's id if it exceeds the second, since files outnumber users.
    """
    group = re.fullmatch(CANVAS_GROUP_PATTERN, match.string)
    if not group or group.end("name") != match.end("id"):
        return match
    is_group = group["name"].isdigit() or int(group["attachment_id"] or 0) > int(group["id"])
    return group if is_group else match


def parse_time(text: str, platform: Platform) -> tuple[int, ...]:
    if platform != Platform.BRIGHTSPACE:
        return tuple(map(int, re.findall(r"\d+", text)))
    try:
        padded = re.sub(r" (\d{3}) ", r" 0\1 ", text)  # otherwise 126 parses as 12:06
        return datetime.strptime(padded, "%b %d, %Y %I%M %p").timetuple()[:5]
    except ValueError:  # a non-English date
        return ()
