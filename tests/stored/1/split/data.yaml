train: images/train
val: images/val
test: images/test
nc: 2
names:
- person
- car
