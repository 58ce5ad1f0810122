# The fields that the later steps read: the input, the parameter that names the field, and what an empty one means.
needed = []

def need(dataset, parameter, field = None, empty = ""):
    if inputs[dataset] and (params[parameter] or not empty):
        needed.append((dataset, parameter, field or params[parameter], empty))

name = params["name_field"] or ("name_zh" if params["language"] == "zh" and "name_zh" in fields("districts") else "name")
need("districts", "name_field", name)
if inputs["population"]:
    need("districts", "key_field")
    need("population", "key_field")
    need("population", "population_field")
if inputs["homes"]:
    need("homes", "dwellings_field", empty = "count each row as one home")
    need("schools", "school_field", empty = "take every school")
need("land_use", "land_use_field")

problems, hints = [], {}
for dataset, parameter, field, empty in needed:
    names = [own for own, kind in fields(dataset).items() if not kind.startswith("GEOMETRY")]
    if field.lower() not in [own.lower() for own in names]:
        problems.append("The input %s has no field %s (%s); it has %s." % (dataset, field, parameter, ", ".join(names[:20] + (["…"] if len(names) > 20 else [])) or "none"))
        hints["--param %s=FIELD" % parameter + (" (or --param %s= to %s)" % (parameter, empty) if empty else "")] = None
if problems:
    fail(" ".join(problems), hint = "Set these parameters: %s." % ", ".join(hints))

save("result", [{"name_field": name}])
