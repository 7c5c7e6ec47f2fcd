"""The mirror behind each dump. A dump's scores rest on it, so never change it."""

from datetime import date

LAST_NIGHT = date(2024, 3, 1)
LABS = {
    "albumin": ("3.6", "g/dL"),
    "alp": ("92", "U/L"),
    "creatinine": ("1.1", "mg/dL"),
    "crp": ("4", "mg/L"),
    "glucose": ("104", "mg/dL"),
    "hemoglobin": ("11.8", "g/dL"),
    "lymphocyte_pct": ("22", "%"),
    "mcv": ("93", "fL"),
    "rdw": ("14.9", "%"),
    "wbc": ("7.4", "10*3/uL"),
}


def admit_residents(site):
    site.create_mirror()
    for name in site.wing("elm", 4)[:2] + site.wing("oak", 3)[:1]:
        for measure, (value, unit) in LABS.items():
            site.observe(name, measure, value, unit)
    site.vitals("elm01", on="2024-02-28", pulse=104, bmi=22)
    site.observe("elm02", "pulse", "refused")
    site.resident("unmeasured")
    site.insert("diagnosis", resident_id="elm00", icd10="I50.9", recorded_on="2024-01-10")
