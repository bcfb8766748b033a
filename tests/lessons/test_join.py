"""join pairs the rows of two tables, whatever their order and layout."""

import re

import pytest
from support.lesson_runs import run_on_text

from mrlab.model.failure import JobFailed


def join(folder, orders, customers, **options):
    return run_on_text("join", folder, {"orders": orders, "customers": customers}, **options)


def test_duplicates_multiply_and_unmatched_rows_are_counted(tmp_path):
    orders = "1,a,tea\n1,a,tea\n2,x,rice\n3,x,rice\n4,,milk\n5,a b,cake\n"
    outcome = join(tmp_path, orders, "a,Ann\nb,Bo\na,Anna\na b,\n", reducers=3)
    assert sorted(outcome.lines) == ["1\ta\ttea\tAnn"] * 2 + ["1\ta\ttea\tAnna"] * 2 + ["5\ta b\tcake\t"]
    assert outcome.counters["Join"] == {"Orders with no customer": 2, "Customers with no order": 1}
    assert outcome.counters["Input"] == {"Skipped lines": 1}


@pytest.mark.parametrize(
    ("orders", "customers", "row"),
    [
        ("\ufeffOrder ID;Customer ID\r\n7; c1 \r\n;\r\n", 'id\tname\n"c1"\tLee, Ann', "7\tc1\tLee, Ann"),
        ("订单号，客户编号\n7，甲", "客户编号，姓名\n甲，张三", "7\t甲\t张三"),
        ("id,customer_id\n7,1", "id\n1", "7\t1"),
        ("7,1.0\n8,01", "1,Ann", "7\t1.0\tAnn"),
        ("a,ann", "ann,Ann,customer", "a\tann\tAnn\tcustomer"),
    ],
)
def test_tables_as_people_save_them(orders, customers, row, tmp_path):
    assert join(tmp_path, orders, customers).lines == [row]


@pytest.mark.parametrize(
    ("orders", "customers", "row"),
    [
        ("customer_id,order_id\n1,2", "1,Ann\n2,Bo", "1\t2\tAnn"),
        ("order,customer,customer_id\n7,Bo,1", "1,Ann", "7\tBo\t1\tAnn"),
        ("7,1", ",id,name\n0,1,Ann\n1,2,Bo", "7\t1\t0\tAnn"),
        ("7,1", "name,id\nAnn,1", "7\t1\tAnn"),
        ("emp_id,dept_id\n7,1", "1,Sales", "7\t1\tSales"),
    ],
)
def test_advice_on_the_key_column_leads_to_the_result(orders, customers, row, tmp_path):
    with pytest.raises(JobFailed) as failed:
        join(tmp_path, orders, customers)
    arguments = re.search(r"`-- (.*?)`", str(failed.value))[1].split()
    assert join(tmp_path, orders, customers, arguments=arguments).lines == [row]


@pytest.mark.parametrize(("line", "reason"), [("1002", "no column 2"), ('1002,c1,"a\tb"', "holds a tab")])
def test_a_bad_row_fails_the_job(line, reason, tmp_path):
    with pytest.raises(JobFailed, match=f"orders.txt: cannot read .*{reason}"):
        join(tmp_path, f"1001,c1\n{line}\n", "c1,Ann\n")
