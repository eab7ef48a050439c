# Prints the worked values that the tests hold, under the name of each test's file.
# Usage, from the source folder: Rscript tests/reference/worked.R
show <- function(label, values) cat(label, sprintf("%.10g", values), "\n")

cat("numeric/test_loess.c\n")
i <- 1:200
for (tied in c(FALSE, TRUE)) {
  x <- 10 * sin(i)^2 + i / 50
  if (tied) x <- round(x)
  y <- log(1 + x) + cos(7 * i) + x * sin(x) / 5
  show(if (tied) "  tied" else "  untied", predict(loess(y ~ x), c(1, 2.5, 6, 9.75, 13)))
}
x <- c(1, 2, 4, 5, 7, 8, 11, 12, 15, 20)
y <- c(3, 1, 4, 1, 5, 9, 2, 6, 5, 3)
show("  ten points", predict(loess(y ~ x), c(1, 3, 7.5, 13, 20)))

cat("numeric/test_regression.c\n")
i <- 1:300
x <- 3 * sin(i)
group <- i %% 3
y <- x + group + cos(7 * i)
level <- floor((sin(11 * i) + 1 + (x > 0) * 0.5 + (group == 1) * 0.4) * 1.03)
linear <- lm(y ~ x + factor(group))
show("  lm, and its deviance", c(coef(linear), deviance(linear)))
show("  glm, and its errors", coef(summary(glm(level > 0 ~ x + factor(group), binomial)))[, 1:2])
show("  multinom", t(coef(nnet::multinom(factor(level) ~ x, trace = FALSE, reltol = 1e-14))))

cat("score/test_scores.c\n")
real <- cbind(c(1, 2, 4, 9), c(3, 1, 4, 8))
numbers <- scale(rbind(real, cbind(c(0, 5, 7), c(2, 2, 9))), colMeans(real), apply(real, 2, sd))
male <- c(0, 1, 1, 1, 0, 0, 1)
d <- as.matrix(dist(cbind(numbers, male, 1 - male)))
show("  energy", 2 * mean(d[1:4, 5:7]) - mean(d[1:4, 1:4]) - mean(d[5:7, 5:7]))

cat("study/test_describe.c\n")
warfarin <- read.csv("share/data/warfarin.csv")
weight <- warfarin$WT[!duplicated(warfarin$ID)]
show("  WT", c(length(weight), mean(weight), sd(weight), median(weight)))
with(read.csv("share/data/volunteers.csv"), show("  WT:BSA", c(cor(log(WT), log(BSA)), cor(WT, BSA))))

cat("table/test_expression.c, for a man and a woman\n")
age <- 70
weight <- 80
height <- 175
creatinine <- 1.2
ckd_epi <- function(scr, k = c(0.9, 0.7))
  142 * pmin(scr / k, 1)^c(-0.302, -0.241) * pmax(scr / k, 1)^-1.2 * 0.9938^age * c(1, 1.012)
bmi <- weight / (height / 100)^2
show("  cockcroft_gault", (140 - age) * weight / (72 * creatinine) * c(1, 0.85))
show("  ckd_epi, and at 0.6", c(ckd_epi(creatinine), ckd_epi(0.6)))
show("  absolute_egfr", ckd_epi(creatinine) * sqrt(height * weight / 3600) / 1.73)
show("  bsa_mosteller, bsa_dubois", c(sqrt(height * weight / 3600), 0.007184 * weight^0.425 * height^0.725))
show("  fat_free_mass", 9270 * weight / (c(6680, 8780) + c(216, 244) * bmi))
show("  ideal_weight", c(50, 45.5) + 2.3 * (height / 2.54 - 60))
