HEADERS = {
    "indicator": ["indicator", "指标", "指标名称", "指标项"],
    "district": ["district", "township", "ward", "区", "区县", "乡镇", "街道", "行政区", "地区", "区域"],
    "value": ["value", "数值", "指标值", "现状值", "值"],
    "unit": ["unit", "单位"],
    "target": ["target", "threshold", "目标", "目标值", "标准值", "阈值"],
    "direction": ["direction", "polarity", "方向", "指标方向", "指标属性", "指标性质"],
}
WHOLE = ["total", "all", "whole area", "全市", "全县", "全区", "全域", "合计", "总计"]
BLANK = ["-", "–", "—", "/"]

# The words for each sign, in the column direction or beside a target's number.
SIGNS = {
    "≤": "<=|=<|≤|≦|⩽|max|maximum|at most|no more than|not more than|up to|or less|ceiling|lower|lower is better|less|less is better|smaller is better|fewer is better|down|decrease|minimise|minimize|negative|" +
        "不高于|不超过|不大于|不多于|小于等于|至多|上限|以下|及以下|以内|逆向|负向|反向|逆向指标|负向指标|反向指标|逆指标|越低越好|越小越好|越少越好",
    "≥": ">=|=>|≥|≧|⩾|min|minimum|at least|no less than|not less than|or more|floor|higher|higher is better|more|more is better|larger is better|bigger is better|up|increase|maximise|maximize|positive|" +
        "不低于|不少于|不小于|大于等于|至少|下限|以上|及以上|正向|正向指标|正指标|越高越好|越大越好|越多越好",
    "<": "<|＜|below|under|less than|低于|小于|少于",
    ">": ">|＞|above|over|more than|高于|大于|多于",
}
SIGN_OF = {words: sign for sign, all_words in SIGNS.items() for words in all_words.split("|")}

districts = {row["name"]: row["id"] for row in sql("FROM names")}

def district_of(text):
    name = text.strip().lower()
    return 0 if name in WHOLE else districts.get(name)

def number(text):
    """Anything but a plain number is missing: a range, a remark, or a comma that may be a decimal mark."""
    text = text.strip().removesuffix("%").removesuffix("％").strip()
    whole, _, fraction = text.removeprefix("-").partition(".")
    groups = whole.split(",")
    if not all([group.isdigit() for group in groups]) or fraction and not fraction.isdigit() or len(groups) > 1 and (groups[0] == "0" or any([len(group) != 3 for group in groups[1:]])):
        return None
    return float(text.replace(",", ""))

def limit(target, unit):
    """Reads a target such as 55, ≤55 dB or 85%以上. The number is None unless all of it is understood."""
    text = " ".join(target.lower().split())
    digits = [i for i in range(len(text)) if text[i] in "0123456789"]
    if not digits:
        return None, ""
    start = digits[0] - (1 if text[:digits[0]].endswith("-") else 0)
    before, after = text[:start].strip(), text[digits[-1] + 1:].strip().removeprefix(unit.lower()).strip()
    if before and after or (before or after) not in list(SIGN_OF) + [""]:
        return None, ""
    return number(text[start:digits[-1] + 1]), SIGN_OF.get(before or after, "")

def entry(place, indicator, district, value, unit = "", target = "", direction = ""):
    indicator, target, direction = indicator.strip(), target.strip(), " ".join(direction.split())
    for opening, closing in [("(", ")"), ("（", "）")]:
        if not unit and indicator.endswith(closing) and opening in indicator:
            indicator, _, unit = indicator.removesuffix(closing).rpartition(opening)
    unit = (unit.strip() or ("%" if "%" in (value + target).replace("％", "%") else "")).replace("％", "%")
    amount, sign = limit(target.replace("％", "%"), unit)
    return {
        "place": place, "indicator": indicator.strip(), "named": district.strip(), "id": district_of(district), "written": value.strip(), "value": number(value), "unit": unit,
        "written_target": "" if target in BLANK else target, "target": amount, "sign": sign,
        "written_direction": "" if direction in ["—", "–", "/"] else direction, "direction": SIGN_OF.get(direction.lower(), ""),
    }

def cell(row, at):
    return row[at] if at != None and at < len(row) else ""

def read(place, table):
    """A table has a row for each indicator and district, or districts down one side and indicators across."""
    rows = table["rows"]
    for top, header in enumerate(rows[:10]):
        at = {part: i for i, name in enumerate(header) for part, names in HEADERS.items() if name.strip().lower() in names}
        if "indicator" in at and ("value" in at or "target" in at):
            return [
                entry(place, *[cell(row, at.get(part)) for part in HEADERS]) if "district" in at else entry(place, cell(row, at["indicator"]), "total", *[cell(row, at.get(part)) for part in list(HEADERS)[2:]])
                for row in rows[top + 1:]
                if cell(row, at["indicator"]).strip()
            ]
        if (at.get("district") == 0 or table.get("chart")) and any([district_of(cell(row, 0)) for row in rows[top + 1:]]):
            columns = [i for i in range(1, len(header)) if header[i].strip() and any([number(cell(row, i)) != None and district_of(cell(row, i)) == None for row in rows[top + 1:]])]
            targets = [row for row in rows[top + 1:] if cell(row, 0).strip().lower() in HEADERS["target"]]
            directions = [row for row in rows[top + 1:] if cell(row, 0).strip().lower() in HEADERS["direction"]]
            return [
                entry(place, header[i], cell(row, 0), cell(row, i), target = cell(targets[0], i) if targets else "", direction = cell(directions[0], i) if directions else "")
                for i in columns
                for row in rows[top + 1:]
                if cell(row, 0).strip() and row not in targets + directions
            ]
    return []

files, values = [], []
for document in materials(params["materials"]):
    name = document["path"].rpartition("/")[2]
    found = [row for table in document.get("tables", []) for row in read(name if len(document["tables"]) == 1 else name + ", " + table["place"], table)]
    state = "derived" if document.get("derived_from") else "unread" if document.get("problem") else "partly" if document.get("partial") else "read"
    detail = document.get("derived_from", "").rpartition("/")[2] or document.get("problem") or document.get("partial", "")
    files.append({"file": name, "state": state, "detail": detail, "entries": len([row for row in found if row["value"] != None or row["target"] != None])})
    values += found
    if state in ["unread", "partly"]:
        warn("%s: %s" % (document["path"], detail))

unread = [file for file in files if file["state"] == "unread"]
if unread and not [file for file in files if file["state"] in ["read", "partly"]]:
    fail("None of the materials could be read. " + " ".join(["%s: %s" % (file["file"], file["detail"]) for file in unread]), hint = "Replace them, or name another folder with --param materials=FOLDER.")

save("files", files, columns = {"file": "VARCHAR", "state": "VARCHAR", "detail": "VARCHAR", "entries": "BIGINT"})
save("values", values, columns = {
    "place": "VARCHAR", "indicator": "VARCHAR", "named": "VARCHAR", "id": "BIGINT", "written": "VARCHAR", "value": "DOUBLE", "unit": "VARCHAR",
    "written_target": "VARCHAR", "target": "DOUBLE", "sign": "VARCHAR", "written_direction": "VARCHAR", "direction": "VARCHAR",
})
