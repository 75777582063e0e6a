library(testthat)
library(rewardspan)

test_check("rewardspan")
