from playwright.sync_api import sync_playwright


def test_the_class_page_in_a_browser(graded_once, chromium):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        complaints = []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.goto((graded_once.out / "index.html").as_uri())

        def texts(selector):
            return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]

        assert texts("#distribution .count") == ["1", "2", "2"]
        assert texts("#checks .check .rate") == ["80%", "60%", "not marked"]
        assert texts("#mistakes summary") == ["1mean sum for mean"]
        assert texts("#mistakes a") == ["=1+1 Étudiant <b> (000002)"]
        assert texts("#undiagnosed a") == ["Student 003 (000003)", "Student 004 (000004)"]

        marks = "#students tbody tr:visible td:nth-child(2)"
        page.get_by_role("button", name="Mark").click()
        assert texts(marks) == ["\N{EN DASH}", "2", "4", "4", "6", "6"]
        page.get_by_role("button", name="Mark").click()
        assert texts(marks)[:3] == ["6", "6", "4"]
        page.fill("#filter", "etudiant")
        assert texts(marks) == ["2"]

        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.locator("#students a:visible").click()
        assert "Divide by" in page.inner_text("body")
        assert not complaints
