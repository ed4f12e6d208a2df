-- The rows that `tournament --house perfect --house random --house easy --games 4 --turn 30` left in format 1.
DELETE FROM games;
DELETE FROM running_games;
DELETE FROM tournaments;
INSERT INTO "games" VALUES(30984841285316,'house-perfect','house-easy','3x3-k3-standard','DRAW','full','1,2;0,2;0,1;1,0;0,0;2,1;1,1;2,2;2,0',0,NULL,30984841285315,0,1,1798210441366);
INSERT INTO "games" VALUES(30984841285317,'house-random','house-perfect','3x3-k3-standard','O','line','1,0;1,2;0,1;2,0;2,1;1,1;2,2;0,2',0,NULL,30984841285315,4,1,1798210441794);
INSERT INTO "games" VALUES(30984841285318,'house-easy','house-perfect','3x3-k3-standard','O','line','0,1;0,2;1,0;2,2;1,1;1,2',0,NULL,30984841285315,1,1,1798210441802);
INSERT INTO "games" VALUES(30984841285319,'house-perfect','house-easy','3x3-k3-standard','X','line','0,0;1,1;2,2;2,0;0,2;2,1;1,2',0,NULL,30984841285315,2,1,1798210441808);
INSERT INTO "games" VALUES(30984841285320,'house-easy','house-perfect','3x3-k3-standard','O','line','0,0;1,1;0,1;0,2;1,2;2,0',0,NULL,30984841285315,3,1,1798210441819);
INSERT INTO "games" VALUES(30984841285321,'house-easy','house-random','3x3-k3-standard','X','line','1,2;0,1;2,0;0,2;0,0;1,1;1,0',0,NULL,30984841285315,8,1,1798210442209);
INSERT INTO "games" VALUES(30984841285322,'house-perfect','house-random','3x3-k3-standard','X','line','0,1;2,0;0,0;2,1;0,2',0,NULL,30984841285315,5,1,1798210442229);
INSERT INTO "games" VALUES(30984841285323,'house-random','house-easy','3x3-k3-standard','O','line','0,0;1,2;0,2;0,1;2,0;2,1;2,2;1,1',0,NULL,30984841285315,9,1,1798210442258);
INSERT INTO "games" VALUES(30984841285324,'house-random','house-perfect','3x3-k3-standard','O','line','0,0;1,1;0,1;0,2;2,1;2,0',0,NULL,30984841285315,6,1,1798210442284);
INSERT INTO "games" VALUES(30984841285325,'house-easy','house-random','3x3-k3-standard','X','line','0,0;1,1;0,2;2,0;0,1',0,NULL,30984841285315,10,1,1798210442306);
INSERT INTO "games" VALUES(30984841285326,'house-perfect','house-random','3x3-k3-standard','X','line','0,0;1,1;1,0;0,1;2,0',0,NULL,30984841285315,7,1,1798210442312);
INSERT INTO "games" VALUES(30984841285327,'house-random','house-easy','3x3-k3-standard','O','line','0,0;1,1;1,2;0,1;2,1;0,2;1,0;2,0',0,NULL,30984841285315,11,1,1798210442322);
INSERT INTO "tournaments" VALUES(30984841285315,'tournament','size=3x3 k=3 rules=standard turn=30 strict games=4 players=3 openings=/0,0;1,1 concurrency=2 wait=60','finished',NULL,1,'["house-perfect","house-easy","house-random"]','{"names":["house-perfect","house-easy","house-random"],"scores":[[{"wins":0,"draws":0,"losses":0},{"wins":3,"draws":1,"losses":0},{"wins":4,"draws":0,"losses":0}],[{"wins":0,"draws":1,"losses":3},{"wins":0,"draws":0,"losses":0},{"wins":4,"draws":0,"losses":0}],[{"wins":0,"draws":0,"losses":4},{"wins":0,"draws":0,"losses":4},{"wins":0,"draws":0,"losses":0}]],"forfeits":[{},{},{}]}');
