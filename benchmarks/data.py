"""The tables that are timed."""

import shutil
from pathlib import Path

import duckdb


def orders(folder: Path, rows: int) -> Path:
    """Orders in eight columns. Every value comes from a hash, so the file is always the same."""
    path = folder / f"orders_{rows}.csv"
    if not path.exists():
        duckdb.execute(f"""
            SET enable_progress_bar = false;
            CREATE OR REPLACE MACRO unit(i, salt) AS (hash(i * 8 + salt) % 1000003 + 0.5) / 1000003;
            COPY (
                SELECT i AS id,
                    ['North', 'South', 'East', 'West', 'Centre'][1 + floor(5 * unit(i, 0))::INT]
                        AS region,
                    'product ' || floor(200 * unit(i, 1))::INT AS product,
                    DATE '2020-01-01' + floor(1500 * unit(i, 2))::INT AS day,
                    round(exp(3 + sqrt(-ln(unit(i, 3))) * cos(2 * pi() * unit(i, 4))), 2) AS price,
                    1 + floor(20 * unit(i, 5))::INT AS quantity,
                    CASE WHEN unit(i, 6) > 0.02 THEN round(5 * unit(i, 6), 1) END AS rating,
                    round(100 * unit(i, 7), 4) AS weight
                FROM range({rows}) t(i)
            ) TO '{path}.partial' (FORMAT csv)
        """)
        Path(f"{path}.partial").rename(path)
    return path


def ten_times(source: Path) -> Path:
    path = source.with_stem(f"{source.stem}_x10")
    with source.open("rb") as rows, path.open("wb") as file:
        file.write(header := rows.readline())
        for _ in range(10):
            rows.seek(len(header))
            shutil.copyfileobj(rows, file, 2**22)
    return path
