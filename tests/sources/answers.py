"""What the sources answer, in small."""

import gzip

CAPTCHA = b"<!DOCTYPE html><html><body>Are you a robot?</body></html>"
SERIES = (
    '!Series_geo_accession\t"GSE1"\n!Sample_geo_accession\tGSM1\tGSM2\n!Sample_platform_id\tGPL570\tGPL570\n!Sample_characteristics_ch1\tarm:'
    " a\tarm: b\n!series_matrix_table_begin\nID_REF\tGSM1\tGSM2\n{}!series_matrix_table_end\n"
)
GMT = b"repair\tx\tMLH1\tMSH2\tMSH3\tMSH6\tPMS2\nother\tx\tTP53\tMYC\tABL1\tEGFR\tKRAS\n"
HGNC = "/storage.googleapis.com/public-download-files/hgnc/tsv/tsv/hgnc_complete_set.txt"
GEO = "/ftp.ncbi.nlm.nih.gov/geo"


def serve_series(server, rows, series="GSE42568"):
    folder = f"{GEO}/series/GSE42nnn/{series}/matrix/"
    server.routes[folder] = [f'<html><a href="{series}_series_matrix.txt.gz">x</a></html>'.encode()]
    server.routes[f"{folder}{series}_series_matrix.txt.gz"] = [gzip.compress(SERIES.format(rows).encode())]
