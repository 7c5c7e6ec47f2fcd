-- How many observations each group of subjects has under each code.
SELECT
    group_number,
    code,
    count(*) AS readings
FROM observed
GROUP BY group_number, code
