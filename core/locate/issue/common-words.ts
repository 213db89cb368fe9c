import { wordTermsOf } from '../index/terms';

/** Words of English and of bug reports. Code seldom has them, so BM25 would take them for telling. */
export const COMMON_WORDS: ReadonlySet<number> = new Set(
  wordTermsOf(`
    a about above actual actually after again all already also although always am an and another any anyone anything
    appear are as at be because been before being below better both bug but by can cannot could correct correctly
    current currently describe description did didn do does doesn doing don done during each either else etc even every
    example expected fine fix following for from further get give go going good got guess had happen happy has have
    having he hello here hi how however idea if in incorrect incorrectly instead into is isn issue it its just know
    last let like likely ll look made make many may maybe me might more most much must my need no nor not now of on
    once one only or other otherwise our out over perhaps please possible pr probably problem properly propose quite
    rather re really reason reproduce reproduction result same say see seem seen several should shouldn since so some
    something steps still such suggest sure than thank that the their them then there therefore these they thing think
    this those though through thus ticket to too traceback tried try under unexpected unfortunately up us use useful
    using ve very via want was wasn way we well were what when where whereas whether which while who why will with
    within without won work workaround would wrong yes yet you your behavior behaviour recent site packages http https
    www com github`),
);
