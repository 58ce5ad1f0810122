SELECT row_number() OVER (ORDER BY hectares DESC) AS rank, round(hectares, 2) AS hectares, round(mean, 1) AS slope_degrees, geom
FROM "@measured"
WHERE mean <= $max_slope
ORDER BY rank
