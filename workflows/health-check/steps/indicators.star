def say(english, chinese):
    return chinese if params["language"] == "zh" else english

def share(kind):
    return """SELECT coalesce(id, 0) AS id, 100 * sum(dwellings * ({0}_distance <= ${0}_m)::INT) / nullif(sum(dwellings), 0) AS value
        FROM access GROUP BY ROLLUP (id)""".format(kind)

# The whole area has a population only if every district has.
AREAS = "(SELECT id, km2, residents FROM districts UNION ALL SELECT 0, sum(km2), CASE WHEN count(residents) = count(*) THEN sum(residents) END FROM districts)"

# Each has its names in an indicator table, its unit, its query, the parameter for its target, and a placeholder.
COMPUTED = [
    (["Primary school within reach", "小学覆盖率"], ["%"], share("school"), "school_target", 80),
    (["Clinic within reach", "医疗机构覆盖率"], ["%"], share("clinic"), "clinic_target", 80),
    (["Park within reach", "公园覆盖率"], ["%"], share("park"), "park_target", 80),
    (["Park area per person", "人均公园面积"], ["m²", "m2", "平方米", "平方米/人"], "SELECT id, park_m2 / nullif(residents, 0) AS value FROM amounts JOIN %s USING (id)" % AREAS, "park_area_target", 8),
    (["Road density", "道路网密度"], ["km/km²", "km/km2", "公里/平方公里"], "SELECT id, road_km / km2 AS value FROM amounts JOIN %s USING (id)" % AREAS, "road_target", 8),
]

# The queries above bind $school_m, $clinic_m and $park_m.
areas = sql("SELECT id, district FROM districts ORDER BY id") + [{"id": 0, "district": say("Whole area", "全域")}]
reported = sql("FROM reported")
rows = []

def distinct(values):
    return list({value: None for value in values if value not in [None, ""]})

def decimals(number):
    return ([digits for digits in range(10) if round(number, digits) == number] + [10])[0]

def written(number, digits):
    whole = str(round(abs(number) * math.pow(10, digits)))
    whole = "0" * (digits + 1 - len(whole)) + whole
    whole, fraction = whole[:len(whole) - digits], whole[len(whole) - digits:]
    groups = [whole[max(0, end - 3):end] for end in range(len(whole), 0, -3)]
    return ("−" if number < 0 else "") + ",".join(reversed(groups)) + ("." + fraction if digits else "")

def compare(value, target):
    return 0 if abs(value - target) <= 1e-9 else 1 if value > target else -1

def digits_for(own):
    """Reported values keep their decimals. More are added until each value shows on its own side of its target."""
    known = [row for row in own if row["value"] != None]
    largest = max([abs(row["value"]) for row in known] + [0])
    digits = max([decimals(row["value"]) for row in known] + [0])
    if digits > 4 or [row for row in known if row["computed"]]:
        digits = 1 if largest >= 10 or largest == 0 or own[0]["unit"] == "%" else max(2, min(10, 1 - math.floor(math.log(largest, 10))))
    while digits < 10 and [row for row in known if row["target"] != None and compare(round(row["value"], digits), row["target"]) != compare(row["value"], row["target"])]:
        digits += 1
    return digits

def value_of(own, units, computed):
    """A computed value wins over a reported one. Reports that disagree, in value or in unit, give none."""
    usable = [e for e in own if e["value"] != None and e["unit"] in units + [""]]
    values = distinct([e["value"] for e in usable])
    if computed != None:
        differs = [e for e in usable if abs(e["value"] - computed) > max(0.05, abs(computed) / 100)]
        return computed, say("Computed", "计算"), say("%s gives %s; the computed value is used", "%s 填报为 %s，本报告采用计算值") % (differs[0]["place"], differs[0]["written"]) if differs else ""
    if len(values) == 1:
        return values[0], usable[0]["place"], ""
    if values:
        return None, "", say("The reports disagree: ", "各材料数值不一致：") + "; ".join(["%s (%s)" % (e["written"], e["place"]) for e in usable])
    unusable = [("%s %s" % (e["written"], e["unit"])).strip() for e in own if e["written"]]
    return None, "", say("Not usable as written: ", "填报值无法使用：") + "; ".join(unusable) if unusable else ""

def direction_of(entries, is_known):
    """Gives ≤, ≥ or nothing for a whole indicator, and what is wrong if it cannot be told. More is better for each that is known here."""
    for e in entries:
        if e["written_direction"] and not e["direction"]:
            return "", say("The direction “%s” is not understood (%s)", "无法识别方向“%s”（%s）") % (e["written_direction"], e["place"])
    ways = distinct([{"<": "≤", ">": "≥"}.get(sign, sign) for e in entries for sign in [e["sign"], e["direction"]]])
    if len(ways) > 1:
        return "", say("The materials give both directions", "材料中的方向相互矛盾")
    return (ways + ["≥" if is_known else ""])[0], ""

def target_of(own, entries, units, given, placeholder):
    """A district's own target wins over the indicator's. One that cannot be used gives no verdict, and no placeholder stands in for it."""
    none = {"target": None, "sign": "", "basis": "", "caveat": "", "doubt": ""}
    if given != None:
        return none | {"target": given, "sign": "≥", "basis": say("Set for this run", "本次运行设定")}
    way, doubt = direction_of(entries, placeholder != None)
    stating = lambda some: [e for e in some if e["written_target"]]
    stated = stating(own) or stating([e for e in entries if not e["named"]]) or stating(entries)
    for e in stated:
        if not doubt and (e["target"] == None or e["unit"] not in units + [""]):
            doubt = say("The target “%s” cannot be used as written (%s)", "目标值“%s”无法使用（%s）") % (e["written_target"] if e["target"] == None else e["written_target"] + " " + e["unit"], e["place"])
    if not doubt and len(distinct([e["target"] for e in stated])) > 1:
        doubt = say("The materials give different targets", "各材料目标不一致")
    if doubt or not stated and way == "≤":
        return none | {"doubt": doubt}
    if stated:
        return none | {"target": stated[0]["target"], "sign": stated[0]["sign"] or stated[0]["direction"] or way or "≥", "basis": stated[0]["place"], "caveat": "" if way else "assumed"}
    return none | {"target": placeholder, "sign": "≥", "basis": say("A placeholder", "暂定值"), "caveat": "placeholder"} if placeholder != None else none

FAILING = {"≥": [-1], ">": [-1, 0], "≤": [1], "<": [1, 0]}
CAVEATS = {"": "", "placeholder": say(" (placeholder)", "（暂定）"), "assumed": say(" (direction assumed)", "（方向为推定）")}

def add(name, units, computed, entries, parameter = "", placeholder = None):
    units = units or distinct([e["unit"] for e in entries])[:1]
    made = []
    for area in areas:
        own = [e for e in entries if e["id"] == area["id"]]
        value, source, remark = value_of(own, units, computed.get(area["id"]))
        goal = target_of(own, entries, units, params.get(parameter), placeholder)
        short = None if value == None or goal["target"] == None else compare(value, goal["target"]) in FAILING[goal["sign"]]
        made.append({
            "number": len(rows) // len(areas) + 1, "indicator": name, "unit": (units + [""])[0], "id": area["id"], "district": area["district"], "value": value, "short": short,
            "status": say("Missing", "缺失") if value == None else say("Not judged", "未评价") if goal["doubt"] else say("No target", "未设目标") if short == None else say("Falls short", "未达标") if short else say("Meets it", "达标"),
            "computed": computed.get(area["id"]) != None, "source": source, "remark": remark, "parameter": parameter,
        } | goal)

    # Each value and target is written once, so that it reads the same in the text, the tables and the maps.
    digits = digits_for(made)
    for row in made:
        rounded = None if row["value"] == None else round(row["value"], digits)
        figure = None if row["target"] == None else written(row["target"], decimals(row["target"]))
        rows.append(row | {
            "rounded": rounded, "shown": None if rounded == None else written(rounded, digits),
            "shown_target": figure, "goal": figure and row["sign"] + "\u00a0" + figure + CAVEATS[row["caveat"]], "mark": CAVEATS[row["caveat"]],
        })

known = []
for names, units, query, parameter, placeholder in COMPUTED:
    keys = [name.lower() for name in names]
    known += keys
    add(say(*names), units, {row["id"]: row["value"] for row in sql(query)}, [e for e in reported if e["indicator"].lower() in keys], parameter, placeholder)
for key in distinct([e["indicator"].lower() for e in reported if e["id"] != None and e["indicator"].lower() not in known]):
    entries = [e for e in reported if e["indicator"].lower() == key]
    add(entries[0]["indicator"], [], {}, entries)

valued = [row for row in rows if row["value"] != None]
if not valued:
    fail("No indicator could be computed or read, so there is nothing to report.", hint = "Give the inputs homes, schools, clinics, parks or roads, or put an indicator table in the materials.")
save("result", rows, columns = {
    "value": "DOUBLE", "rounded": "DOUBLE", "shown": "VARCHAR", "target": "DOUBLE", "shown_target": "VARCHAR", "goal": "VARCHAR", "short": "BOOLEAN",
})

unset = distinct(["--param %s=NUMBER (now %s)" % (row["parameter"], row["shown_target"]) for row in valued if row["caveat"] == "placeholder"])
assumed = distinct([row["indicator"] for row in valued if row["caveat"] == "assumed"])
doubts = distinct(["%s: %s" % (row["indicator"], row["doubt"]) for row in valued if row["doubt"]])
if unset:
    warn("Some verdicts rest on placeholder targets, which are no standard. Give the real ones in an indicator table, or with %s." % ", ".join(unset))
if assumed:
    warn("A target without a direction was taken as a minimum. Write it with ≥ or ≤, or fill in the column direction, for: %s." % ", ".join(assumed))
if doubts:
    warn("Some values are not judged. Write a target as a number, and a direction as at least or at most (不低于, 不高于). %s." % "; ".join(doubts))
