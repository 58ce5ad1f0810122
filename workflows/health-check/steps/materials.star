HEADERS = {
    "indicator": ["indicator", "指标", "指标名称", "指标项"],
    "district": ["district", "township", "ward", "区", "区县", "乡镇", "街道", "行政区", "地区", "区域"],
    "value": ["value", "数值", "指标值", "现状值", "值"],
    "unit": ["unit", "单位"],
    "target": ["target", "threshold", "目标", "目标值", "标准值", "阈值"],
    "direction": ["direction", "方向"],
}
WHOLE = ["total", "all", "whole area", "全市", "全县", "全区", "全域", "合计", "总计"]
AT_MOST = ["<=", "≤", "<", "max", "at most", "lower", "不高于", "不超过", "逆向", "负向"]
AT_LEAST = [">=", "≥", ">"]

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

def entry(place, indicator, district, value, unit = "", target = "", direction = ""):
    indicator, target = indicator.strip(), target.strip()
    for opening, closing in [("(", ")"), ("（", "）")]:
        if not unit and indicator.endswith(closing) and opening in indicator:
            indicator, _, unit = indicator.removesuffix(closing).rpartition(opening)
    at_most = direction.strip().lower() in AT_MOST
    for sign in AT_MOST[:3] + AT_LEAST:
        if target.startswith(sign):
            target, at_most = target.removeprefix(sign), sign in AT_MOST
    return {
        "place": place, "indicator": indicator.strip(), "named": district.strip(), "id": district_of(district), "written": value.strip(), "value": number(value),
        "unit": unit.strip() or ("%" if value.strip().endswith("%") else ""), "target": number(target), "at_most": at_most,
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
            return [
                entry(place, header[i], cell(row, 0), cell(row, i), target = cell(targets[0], i) if targets else "")
                for i in columns
                for row in rows[top + 1:]
                if cell(row, 0).strip() and row not in targets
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
    fail("None of the materials could be read. " + " ".join(["%s: %s" % (file["file"], file["detail"]) for file in unread]))

save("files", files, columns = {"file": "VARCHAR", "state": "VARCHAR", "detail": "VARCHAR", "entries": "BIGINT"})
save("values", values, columns = {
    "place": "VARCHAR", "indicator": "VARCHAR", "named": "VARCHAR", "id": "BIGINT", "written": "VARCHAR", "value": "DOUBLE", "unit": "VARCHAR", "target": "DOUBLE", "at_most": "BOOLEAN",
})
