import pandas as pd

from tgage_jobs.catalogue.ccs import ccs_category


def test_the_prefixes_reproduce_ahrqs_table_and_reach_newer_codes(shared):
    codes, names = (
        pd.read_csv(shared / f"data/codes/{name}.csv")
        for name in ("icd10cm_to_ccs", "ccs_categories")
    )
    table = codes.merge(names)
    assert len(table) == len(codes)
    assert table.icd10cm.map(ccs_category).str[0].tolist() == table.category.tolist()
    assert ccs_category("N1830") == ["Chronic kidney disease"]
