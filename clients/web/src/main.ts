document.body.textContent = 'Holdfast';
