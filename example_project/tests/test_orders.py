def test_an_order_far_down_the_list_opens(mob_session):
    mob_session.run_flow("smoke/_sign_in.ad", EMAIL="grace@example.com")
    mob_session.scroll("down", until='label="Order 21"')
    mob_session.tap(label="Order 21")
    mob_session.wait(text="Details of order 21")
    assert mob_session.observe().find(id="total").text == "42.00"
