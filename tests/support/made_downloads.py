"""Made-up downloads, named as each platform names them, with texts of random words."""

import random
import zipfile
from itertools import product

NAMES = ["Ann Lee", "Bo Roy", "Seth", "Summer", "Klas", "Anne-Marie Vos", "Zoë Ünal", ". Dewi"]
_WORDS = ["".join(parts) for parts in product("bdklmnprst", "aeiou", "lnrs", ["", "a", "en"])]


def _login(name):
    return "".join(filter(str.isalpha, name)).lower()


# From the student's name and number, the attempt, and the file's name and number.
NAMINGS = {
    "Moodle": lambda name, n, _, file, k: f"{name}_{40 + n}_assignsubmission_file/{file}",
    "Canvas": lambda name, n, _, file, k: f"{_login(name)}_{700 + n}_{9000 + k}_{file}",
    "Canvas, anonymous": lambda name, n, _, file, k: f"anon_k7Qm{n}_{9000 + k}_{file}",
    "Canvas, quiz": lambda name, n, _, file, k: f"{_login(name)}{70 + n}_question_9_{k}_{file}",
    "Blackboard": lambda name, n, attempt, file, k: (
        f"Essay_s{n}_Versuch_2026-02-0{attempt}-10-07-30_{file}"
    ),
    "Brightspace": lambda name, n, attempt, file, k: (
        f"{310 + n}-48 - {name} - Feb {8 + attempt}, 2026 905 AM - {file}"
    ),
    "Teams": lambda name, n, attempt, file, k: (
        f"Submitted files/{name}/Essay/Version {attempt}/{file}"
    ),
    "folders": lambda name, n, _, file, k: f"{name}/{file}",
}
KEEP_ATTEMPTS = ("Blackboard", "Brightspace", "Teams")


def essay(seed, words=96):
    """Shares no run of words with the essay of another seed."""
    rng = random.Random(seed)
    sentences = [" ".join(rng.choices(_WORDS, k=12)).capitalize() + "." for _ in range(words // 12)]
    return "\n\n".join(" ".join(sentences[n : n + 4]) for n in range(0, len(sentences), 4))


def revised(text):
    return f"{text}\n\n{essay(text, 24)}"


def write_zip(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def random_class(seed, folder):
    """Write one or two zips. Gives, for each student, the right fate of each file by its path."""
    rng, platform = random.Random(seed), list(NAMINGS)[seed % len(NAMINGS)]
    zips, students = {"class.zip": {}, "class (1).zip": {}}, []
    has_second = rng.random() < 0.5
    for n, name in enumerate(["Cy Wu", *rng.sample(NAMES, rng.randint(3, 5))]):
        text, fates = essay(f"{seed} {n}"), {}
        files = {"essay.txt": text} | rng.choice(
            [
                {},
                {},
                {"scan.pdf": "Not a PDF."},
                {"rough draft.txt": revised(text)},
                {"appendix.txt": essay(f"{seed} {n} appendix")},
            ]
        )
        handed_in = [(1, file, content) for file, content in files.items()]
        if platform in KEEP_ATTEMPTS and rng.random() < 0.4:
            handed_in += [(2, file, revised(content)) for file, content in files.items()]
        downloads = list(zips)[: 1 + has_second]
        for download, (k, (attempt, file, content)) in product(downloads, enumerate(handed_in)):
            is_changed = download != "class.zip" and n % 2 and platform not in KEEP_ATTEMPTS
            path = NAMINGS[platform](name, n, attempt, file, 10 * n + k + 100 * is_changed)
            zips[download][path] = revised(content) if is_changed else content
            is_last = download == downloads[-1] and attempt == handed_in[-1][0]
            fate = "unread" if file == "scan.pdf" else "judged"
            fates[f"{folder / download}/{path}"] = fate if is_last else "replaced"
        students.append(fates)
    for download, files in zips.items():
        if files:
            write_zip(folder / download, files)
    return students
